import { readdirSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, gzip } from "node:zlib";
import subsetFont from "subset-font";

const TEXT_FILE = /\.(js|css|svg)$/;
/** Every page loads these. The fonts of other scripts are fetched only for a text that needs them. */
const LATIN_FONT = /-latin-wght-.*\.woff2$/;
const ALL_CHARACTERS = Array.from({ length: 0x10000 }, (_, code) => String.fromCodePoint(code)).join("");

/**
 * @param {string} directory The dashboard, as Next has exported it.
 * @returns {Promise<void>}
 */
export async function compressAssets(directory) {
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" }).map((name) =>
    join(directory, name),
  );
  await Promise.all([
    ...files.filter((file) => TEXT_FILE.test(file)).map(addCompressedCopies),
    ...files.filter((file) => LATIN_FONT.test(file)).map(trimFont),
  ]);
}

/**
 * Browsers take Brotli only over HTTPS and from localhost.
 * @param {string} file
 * @returns {Promise<void>}
 */
async function addCompressedCopies(file) {
  const content = await readFile(file);
  await writeFile(`${file}.br`, await promisify(brotliCompress)(content));
  await writeFile(`${file}.gz`, await promisify(gzip)(content, { level: 9 }));
}

/**
 * Leaves out the weights that no view uses, and the ligatures of the code font, which are switched off.
 * @param {string} file
 * @returns {Promise<void>}
 */
async function trimFont(file) {
  const trimmed = await subsetFont(await readFile(file), ALL_CHARACTERS, {
    targetFormat: "woff2",
    variationAxes: { wght: { min: 400, max: 700 } },
    noLayoutClosure: file.includes("-mono-"),
  });
  await writeFile(file, trimmed);
}
