import { isUtf8 } from "node:buffer";
import { constants } from "node:fs";
import { mkdir, readdir, readFile, readlink, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { PortholeError } from "../../kernel/errors";
import type { ApprovalContent } from "../approvals/plugin";
import { workingDirectory } from "../processes/plugin";

export const MAX_FILE_BYTES = 10 * 1024 * 1024;
const MAX_LINKS = 40;
const MAX_WALKED = 20_000;
/** Tools make these again, and they are large. */
export const GENERATED_FOLDERS = ["node_modules", ".venv", "__pycache__", ".next"];
const UNSEARCHED = new Set([".git", ...GENERATED_FOLDERS]);

/** Resolves if a person allows it. */
export type AskOutside = (
  action: "read" | "write",
  path: string,
  content: ApprovalContent[],
) => Promise<void>;

/** An agent's way to files. What is outside the chat's directory, once symlinks are followed, needs a person. */
export class ChatFiles {
  constructor(
    private readonly directory: string,
    private readonly askOutside: AskOutside,
    private readonly onWrite: { before(path: string): Promise<void>; after(path: string): void },
  ) {}

  /** Undefined if there is no such file. */
  async read(typed: string): Promise<string | undefined> {
    return (await bytesOf(await this.#admitRead(typed)))?.toString();
  }

  async list(typed: string): Promise<string[]> {
    const entries = await readdir(await this.#admitRead(typed), { withFileTypes: true });
    return entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).toSorted();
  }

  /** `askInside` is for a change that the agent has not already had approved. Resolves with the change. */
  async write(
    typed: string,
    text: string,
    askInside?: (change: ApprovalContent) => Promise<void>,
  ): Promise<ApprovalContent> {
    const { path, isInside } = await this.#locate(typed);
    const change: ApprovalContent = { kind: "diff", label: path, text, old_text: await textOf(path) };
    await (isInside ? askInside?.(change) : this.askOutside("write", path, [change]));
    await this.onWrite.before(path);
    const isAsShown = (await this.#locate(typed)).path === path && (await textOf(path)) === change.old_text;
    if (!isAsShown)
      throw new PortholeError("conflict", `${path} changed in the meantime, and was not written.`);

    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, {
      flag: constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_NOFOLLOW,
    });
    this.onWrite.after(path);
    return change;
  }

  async #admitRead(typed: string): Promise<string> {
    const { path, isInside } = await this.#locate(typed);
    if (!isInside) await this.askOutside("read", path, [{ kind: "text", label: "Path", text: path }]);
    return path;
  }

  async #locate(typed: string): Promise<{ path: string; isInside: boolean }> {
    const path = await realPathOf(resolve(this.directory, typed));
    return {
      path,
      isInside: !/^\.\.(\/|$)/.test(relative(await realpath(await workingDirectory(this.directory)), path)),
    };
  }
}

/** Like `realpath`, but for a path that need not exist, or that is a link to nothing yet. */
async function realPathOf(path: string, links = 0): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT" || links > MAX_LINKS) throw error;
    const parent = await realPathOf(dirname(path), links);
    const target = await readlink(join(parent, basename(path))).catch(() => undefined);
    return target === undefined
      ? join(parent, basename(path))
      : realPathOf(resolve(parent, target), links + 1);
  }
}

/** For a file that is to be replaced. An agent that read other bytes as text would write them back damaged. */
async function textOf(path: string): Promise<string | undefined> {
  const bytes = await bytesOf(path);
  if (bytes && !isUtf8(bytes))
    throw new PortholeError("invalid_input", `${path} is not UTF-8, so writing it as text would damage it.`);
  return bytes?.toString();
}

async function bytesOf(path: string): Promise<Buffer | undefined> {
  const stats = await stat(path).catch(unlessMissing);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new PortholeError("invalid_input", `${path} is not a regular file.`);
  if (stats.size > MAX_FILE_BYTES)
    throw new PortholeError("too_large", `${path} is over the limit of 10 MB.`);
  return readFile(path);
}

/** For `catch`: a file that does not exist becomes undefined, and any other error goes on. */
export function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

/** With their line ends. */
export function linesIn(text: string): string[] {
  return text === "" ? [] : text.split(/(?<=\n)/);
}

/** Lines from `first`, which counts from 1, with their line ends. */
export function linesOf(text: string, first = 1, count = Infinity): string {
  const start = Math.max(0, first - 1);
  return linesIn(text)
    .slice(start, start + count)
    .join("");
}

/** Relative paths that have `query` in them, the shallowest first. */
export async function findFiles(directory: string, query: string, limit: number): Promise<string[]> {
  const found: string[] = [];
  const folders = [""];
  let walked = 0;
  for (const folder of folders) {
    for (const entry of await readdir(join(directory, folder), { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !UNSEARCHED.has(entry.name)) folders.push(path);
      if (!entry.isDirectory() && path.toLowerCase().includes(query.toLowerCase())) found.push(path);
      if (found.length === limit || (walked += 1) === MAX_WALKED) return found;
    }
  }
  return found;
}
