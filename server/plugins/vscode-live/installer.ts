/** Puts the companion among an editor's extensions as the editor itself would, and takes it out again. */
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { isObject } from "../../../shared/json";
import {
  ATTACHMENT_FILE,
  attachmentIn,
  type AttachmentRecord,
  COMPANION_ID,
} from "../../../companion/protocol/places";
import { messageOf, PortholeError } from "../../kernel/errors";
import { COMPANION_PATH, VERSION } from "../../store/installation";
import { idOf, parseJson } from "../vscode/plugin";

const FOLDER = `${COMPANION_ID}-${VERSION}`;
/** The extensions of the default profile. A running editor watches it. */
const LIST = "extensions.json";
/** The folders that the editor has uninstalled, and deletes at its next start. */
const OBSOLETE = ".obsolete";
/** This makes every profile load it. */
const METADATA = { isApplicationScoped: true, source: "vsix", pinned: true };

export class Installer {
  constructor(private readonly home: string) {}

  /** The home of the Porthole that installed the companion there, unless it has been uninstalled since. */
  homeIn(extensionsPath: string): string | undefined {
    const obsolete = peek(join(extensionsPath, OBSOLETE));
    try {
      return companionsIn(extensionsPath)
        .filter((name) => !(isObject(obsolete) && obsolete[name]))
        .flatMap((name) => attachmentIn(join(extensionsPath, name))?.home ?? [])[0];
    } catch {
      // An attach will say what is wrong with the folder.
      return undefined;
    }
  }

  /** Returns whether anything had to change. */
  async install(extensionsPath: string): Promise<boolean> {
    const vsix = await readFile(COMPANION_PATH);
    const build = createHash("sha256").update(vsix).digest("hex");
    const files = await filesIn(vsix);
    const record: AttachmentRecord = { version: 1, home: this.home, build };
    files.set(ATTACHMENT_FILE, JSON.stringify(record));

    // Nothing waits from here on, so that a running editor finds the folder and its entry together.
    return changing(extensionsPath, () => {
      const target = join(extensionsPath, FOLDER);
      const list = readList(extensionsPath);
      const isListed = list?.some((entry) => isObject(entry) && entry.relativeLocation === FOLDER) ?? true;
      const isCurrent = attachmentIn(target)?.build === build && this.homeIn(extensionsPath) === this.home;
      if (isListed && isCurrent) return false;
      unmark(extensionsPath);
      writeFolder(target, join(extensionsPath, `.${FOLDER}.tmp`), files);
      // Without a list, the editor makes one of all the folders that it finds.
      if (list) writeList(extensionsPath, [...list.filter(isOfAnother), entryFor(target)]);
      return true;
    });
  }

  remove(extensionsPath: string): void {
    changing(extensionsPath, () => {
      const list = readList(extensionsPath);
      if (list && !list.every(isOfAnother)) writeList(extensionsPath, list.filter(isOfAnother));
      for (const name of companionsIn(extensionsPath))
        rmSync(join(extensionsPath, name), { recursive: true });
    });
  }
}

function changing<Result>(extensionsPath: string, change: () => Result): Result {
  try {
    return change();
  } catch (error) {
    throw new PortholeError(
      "conflict",
      `Cannot change the extensions in ${extensionsPath}: ${messageOf(error)}.`,
    );
  }
}

/** This release's, and then those of others. One stays after an upgrade, for the windows that have loaded it. */
function companionsIn(extensionsPath: string): string[] {
  const names = existsSync(extensionsPath) ? readdirSync(extensionsPath) : [];
  return names
    .filter((name) => name.replace(/-\d+\.\d+\.\d+.*/, "") === COMPANION_ID)
    .sort((a, b) => Number(b === FOLDER) - Number(a === FOLDER));
}

async function filesIn(vsix: Buffer): Promise<Map<string, Buffer | string>> {
  const { default: yauzl } = await import("yauzl");
  const zip = await yauzl.fromBufferPromise(vsix);
  const files = new Map<string, Buffer | string>();
  for await (const entry of zip.eachEntry()) {
    const name = /^extension\/(.+)/.exec(entry.fileName)?.[1];
    if (name) files.set(name, await buffer(await zip.openReadStreamPromise(entry)));
  }
  const manifest = JSON.parse(String(files.get("package.json"))) as object;
  return files.set("package.json", JSON.stringify({ ...manifest, __metadata: METADATA }, null, 2));
}

/** The editor passes over a hidden folder, so it never sees half of one. */
function writeFolder(target: string, draft: string, files: Map<string, Buffer | string>): void {
  try {
    mkdirSync(draft, { recursive: true });
    for (const [name, content] of files) writeFileSync(join(draft, name), content);
    rmSync(target, { recursive: true, force: true });
    renameSync(draft, target);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

function readList(extensionsPath: string): unknown[] | undefined {
  const path = join(extensionsPath, LIST);
  if (!existsSync(path)) return undefined;
  const list = readFileSync(path, "utf8").trim() === "" ? [] : peek(path);
  if (Array.isArray(list)) return list as unknown[];
  throw new Error(`its ${LIST} is not a list in JSON. Mend or delete that file`);
}

const writeList = (extensionsPath: string, list: unknown[]): void =>
  replace(join(extensionsPath, LIST), list);

const isOfAnother = (entry: unknown): boolean => !isObject(entry) || idOf(entry.identifier) !== COMPANION_ID;

function entryFor(path: string): object {
  return {
    identifier: { id: COMPANION_ID },
    version: VERSION,
    location: { $mid: 1, path, scheme: "file" },
    relativeLocation: FOLDER,
    metadata: { ...METADATA, installedTimestamp: Date.now() },
  };
}

function unmark(extensionsPath: string): void {
  const path = join(extensionsPath, OBSOLETE);
  const marks = peek(path);
  if (isObject(marks) && marks[FOLDER]) replace(path, { ...marks, [FOLDER]: undefined });
}

/** Undefined if the file is missing or broken. */
function peek(path: string): unknown {
  try {
    return parseJson(new TextDecoder().decode(readFileSync(path)));
  } catch {
    return undefined;
  }
}

/** The file lists the user's other extensions too, so it is never left half written. */
function replace(link: string, value: unknown): void {
  const path = realpathSync(link);
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, JSON.stringify(value), { flush: true });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
