import { readFile, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { Disposable, languages, RelativePattern, type TextDocument, Uri, window, workspace } from "vscode";
import { messageOf, PortholeError } from "../../../server/kernel/errors";
import { isWithin, realOrSame } from "../../../server/system/paths";
import type { Inquiry } from "./inquiry";
import { hasTab } from "./tabs";

/** Loading a file sends all of it to the window, which may be at the far end of a slow link. */
const MAX_FILE_MB = 5;
const MAX_FILE_BYTES = MAX_FILE_MB * 1024 * 1024;
const RELOAD_WAIT_MS = 8000;
/** For a file that may differ from the editor's copy only in how it was decoded. */
const DOUBTFUL_RELOAD_WAIT_MS = 1000;

const plain = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n");
const asciiOf = (text: string): string => text.replaceAll(/[^!-~]/g, "");

export function loadedDocuments(): TextDocument[] {
  return workspace.textDocuments.filter(({ uri }) => uri.scheme === "file");
}

/** Empty for a file that has gone or is too large. */
export async function textOf(path: string): Promise<string> {
  try {
    return (await stat(path)).size > MAX_FILE_BYTES ? "" : plain(await readFile(path, "utf8"));
  } catch {
    return "";
  }
}

/** The editor's copies of files. It keeps one that has no tab for a few minutes, and cannot be told to drop it. */
export class Documents {
  readonly #compared = new WeakMap<TextDocument, { stamp: string; isCurrent: boolean }>();
  /** The copies of deleted files, with the language that each had. */
  readonly #retired = new Map<TextDocument, string>();
  readonly #outsideWatchers = new Map<string, Disposable>();
  readonly #listeners = Disposable.from(
    workspace.onDidChangeTextDocument(({ document }) => void this.#reinstate(document)),
    window.onDidChangeVisibleTextEditors((editors) => {
      for (const { document } of editors) void this.#reinstate(document);
    }),
  );

  /** Makes the language servers see a file, without showing it. */
  async load(path: string): Promise<TextDocument> {
    const uri = Uri.file(path);
    const known = loadedDocuments().find((document) => document.uri.fsPath === path);
    if (!known && (await stat(path)).size > MAX_FILE_BYTES)
      throw new PortholeError("too_large", `${path} is over ${MAX_FILE_MB} MB. Open it in the editor first.`);
    const root = workspace.getWorkspaceFolder(uri)?.uri.fsPath;
    if (root === undefined) this.#watchOutside(dirname(path), "*");
    // Within its folders, the editor ignores a request to watch unless that is recursive.
    else if (!isWithin(await realOrSame(path), await realOrSame(root)))
      this.#watchOutside(dirname(path), "**");
    try {
      const document = known ?? (await workspace.openTextDocument(uri));
      await this.#reinstate(document);
      return document;
    } catch (error) {
      const cause = messageOf(error).replace(/^.*Detail: /s, "");
      throw new PortholeError("invalid_input", `The editor cannot read ${path} as text: ${cause}`);
    }
  }

  /** Leaves out those that cannot be loaded. */
  async loadAll(paths: string[]): Promise<TextDocument[]> {
    const loads = await Promise.allSettled(paths.map((path) => this.load(path)));
    return loads.flatMap((load) => (load.status === "fulfilled" ? load.value : []));
  }

  /** Waits until the editor has reloaded those that changed on disk. It never reloads one with unsaved changes. */
  async catchUp(isRelevant: (path: string) => boolean, inquiry: Inquiry): Promise<void> {
    const saved = loadedDocuments().filter(({ uri, isDirty }) => !isDirty && isRelevant(uri.fsPath));
    await Promise.all(saved.map((document) => this.#catchUp(document, inquiry)));
  }

  dispose(): void {
    Disposable.from(this.#listeners, ...this.#outsideWatchers.values()).dispose();
    for (const document of this.#retired.keys()) void this.#reinstate(document);
  }

  async #catchUp(document: TextDocument, inquiry: Inquiry): Promise<void> {
    const path = document.uri.fsPath;
    const stats = await stat(path).catch(() => undefined);
    if (!stats) return this.#retire(document);
    if (stats.size > MAX_FILE_BYTES) return;
    await this.#reinstate(document);
    const stampNow = (): string => [stats.ctimeMs, stats.size, stats.ino, document.version].join();
    let verdict = this.#compared.get(document);
    if (verdict?.stamp !== stampNow()) {
      const isCurrent = await awaitReload(document, inquiry);
      verdict = { stamp: stampNow(), isCurrent };
      this.#compared.set(document, verdict);
    }
    if (!verdict.isCurrent)
      inquiry.warn(
        `The editor has not reloaded ${path} since it changed on disk. Open it there, or ask later.`,
      );
  }

  /** A change of language is the only way to make a language server close a file. */
  async #retire(document: TextDocument): Promise<void> {
    if (this.#retired.has(document) || hasTab(document.uri)) return;
    this.#retired.set(document, document.languageId);
    await setLanguage(document, "plaintext");
  }

  async #reinstate(document: TextDocument): Promise<void> {
    const language = this.#retired.get(document);
    this.#retired.delete(document);
    if (language) await setLanguage(document, language);
  }

  /** Outside its folders, and behind links, the editor reloads only what it shows or is asked to watch. */
  #watchOutside(folder: string, pattern: string): void {
    if (this.#outsideWatchers.has(folder)) return;
    const watcher = workspace.createFileSystemWatcher(new RelativePattern(Uri.file(folder), pattern));
    this.#outsideWatchers.set(folder, watcher);
  }
}

/** The editor may have dropped the copy meanwhile. */
async function setLanguage(document: TextDocument, language: string): Promise<void> {
  await languages.setTextDocumentLanguage(document, language).then(undefined, () => {});
}

async function awaitReload(document: TextDocument, inquiry: Inquiry): Promise<boolean> {
  const { version } = document;
  const onDisk = await readFile(document.uri.fsPath, "utf8").then(plain, () => undefined);
  const loaded = plain(document.getText());
  if (onDisk === undefined || onDisk === loaded) return true;
  const isDoubtful = onDisk.includes("\uFFFD") || asciiOf(onDisk) === asciiOf(loaded);
  const deadline = performance.now() + (isDoubtful ? DOUBTFUL_RELOAD_WAIT_MS : RELOAD_WAIT_MS);
  const hasChanged = await inquiry.until(() => document.version !== version || document.isClosed, deadline);
  if (!hasChanged) return isDoubtful;
  // That may have been the first of two writes.
  return document.isDirty || document.isClosed || isDoubtful || awaitReload(document, inquiry);
}
