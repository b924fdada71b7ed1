/** Builds the VS Code extension in companion/ into a .vsix, which is a zip with two manifests of its own. */
import { createWriteStream, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { build } from "esbuild";
import { ZipFile } from "yazl";
import manifest from "../../companion/manifest.json" with { type: "json" };
import porthole from "../../package.json" with { type: "json" };
import { ROOT } from "./steps.mjs";

const OUTPUT = join(ROOT, "dist", "porthole-companion.vsix");
const COPIED = ["companion/README.md", "LICENSE", "app/icon.svg"];
/** The same source gives the same bytes, so a rebuild replaces no installed companion. */
const ENTRY = { mtime: new Date(2020, 0, 1), mode: 0o100644, forceDosTimestamp: true };

const CONTENT_TYPES = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".svg" ContentType="image/svg+xml"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
`;

const VSIX_MANIFEST = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${manifest.name}" Version="${porthole.version}" Publisher="${manifest.publisher}"/>
    <DisplayName>${manifest.displayName}</DisplayName>
    <Description>${manifest.description}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>
`;

/** @returns {Promise<void>} */
export async function buildCompanion() {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: {
      host: "companion/host/main.ts",
      start: "companion/host/start.ts",
      relay: "companion/relay/main.ts",
    },
    outdir: dirname(OUTPUT),
    write: false,
    bundle: true,
    platform: "node",
    format: "cjs",
    // That of the oldest VS Code that the manifest allows.
    target: "node18",
    // ws does without these two.
    external: ["vscode", "bufferutil", "utf-8-validate"],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    logLevel: "warning",
  });

  const zip = new ZipFile();
  /** @type {(name: string, content: string | Uint8Array) => void} */
  const add = (name, content) => zip.addBuffer(Buffer.from(content), name, ENTRY);
  add("[Content_Types].xml", CONTENT_TYPES);
  add("extension.vsixmanifest", VSIX_MANIFEST);
  add("extension/package.json", JSON.stringify({ ...manifest, version: porthole.version }, null, 2));
  for (const { path, contents } of outputFiles) add(`extension/${basename(path)}`, contents);
  for (const path of COPIED) add(`extension/${basename(path)}`, readFileSync(join(ROOT, path)));
  zip.end();
  mkdirSync(dirname(OUTPUT), { recursive: true });
  await pipeline(zip.outputStream, createWriteStream(OUTPUT));
}
