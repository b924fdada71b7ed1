import { readFileSync, statSync } from "node:fs";
import { PortholeError } from "../kernel/errors";
import { whyUnreadable } from "../kernel/file-failure";

const MAX_FILE_BYTES = 1024 * 1024;

/** With LF line ends and no BOM. Undefined if the file is missing. */
export function readTextFile(file: string): string | undefined {
  const refusal = (problem: string): PortholeError =>
    new PortholeError("invalid_input", `${file}: ${problem}`);
  let text: string;
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > MAX_FILE_BYTES) throw new Error("it is over the limit of 1 MB");
    text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw refusal(
      error instanceof TypeError ? "it is not UTF-8 text. Save it as UTF-8." : `${whyUnreadable(error)}.`,
    );
  }
  if (text.includes("\0")) throw refusal("it is not UTF-8 text. Save it as UTF-8.");
  return text.replaceAll(/\r\n?/g, "\n");
}

/** Empty if it cannot be read. It is for a glance at a file whose real reader will say what is wrong. */
export function looseTextOf(file: string): string {
  try {
    return readTextFile(file) ?? "";
  } catch {
    return "";
  }
}
