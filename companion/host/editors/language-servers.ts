import { dirname, extname, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { commands, type DocumentSymbol, type TextDocument } from "vscode";
import type { Problem } from "../../protocol/editors";
import { workspaceFolders } from "../window-facts";
import { Documents, loadedDocuments } from "./documents";
import type { Inquiry } from "./inquiry";
import { addedLanguages, extensionsFor } from "./language-extensions";
import { ScriptProjects } from "./script-projects";
import {
  checkScript,
  isScript,
  missingModuleIn,
  projectsLoaded,
  reloadProjects,
  SCRIPT_FILE,
} from "./tsserver";
import { WorkspaceFiles } from "./workspace-files";

/** How long a language server's own watcher may take to hear of a change on disk. */
const SETTLE_MS = 1500;
const MAX_CHANGED_FILES = 10;
/** How long after its extension has woken a language's empty answers are put down to its start. */
const START_MS = 10_000;
/** TypeScript is known to have started, and only has its features to register. */
const SCRIPT_START_MS = 2000;
const ASK_AGAIN_MS = 200;
const SCRIPTS_CONFIG = /([jt]sconfig[^/]*|package|package-lock)\.json$/;

export const notServed = ({ languageId }: TextDocument): string =>
  `No extension in this window says that it serves the language ${languageId}. Install or enable one that does.`;

export function outlineOf({ uri }: TextDocument): Thenable<DocumentSymbol[] | undefined> {
  return commands.executeCommand("vscode.executeDocumentSymbolProvider", uri);
}

/** Gets the language servers ready for a question. It watches the workspace, so it is kept only while it is used. */
export class LanguageServers {
  /** When a file that a question depended on last changed on disk. */
  changedTime = 0;
  readonly #documents = new Documents();
  readonly #files = new WorkspaceFiles(workspaceFolders());
  readonly #projects: ScriptProjects;
  readonly #wokenTimes = new Map<string, number>();
  /** The languages that have given an answer, so that an empty one means that there is nothing. */
  readonly #proven = new Set<string>();
  /** When TypeScript first answered. */
  #scriptsTime?: number;
  #reloadedRevision?: number;
  #samples?: { revision: number; paths: string[] };

  constructor(storagePath: string) {
    this.#projects = new ScriptProjects(this.#files, storagePath);
  }

  async load(path: string, inquiry: Inquiry): Promise<TextDocument> {
    await this.#awaitArrivals(inquiry);
    const document = await this.#documents.load(path);
    inquiry.reliesOn([document]);
    return document;
  }

  /** Leaves out those that cannot be loaded. */
  async loadAll(paths: string[], inquiry: Inquiry): Promise<TextDocument[]> {
    await this.#awaitArrivals(inquiry);
    return inquiry.reliesOn(await this.#documents.loadAll(paths));
  }

  /** After this, the servers of these files' languages know what is on disk now. */
  async prepare(documents: TextDocument[], inquiry: Inquiry): Promise<void> {
    const hasScripts = documents.some(isScript);
    const endings = new Set(documents.map(({ uri }) => extname(uri.fsPath)));
    const isRelevant = (path: string): boolean =>
      endings.has(extname(path)) || (hasScripts && (SCRIPT_FILE.test(path) || path.endsWith(".json")));
    const settledTime = await this.#handOverChanges(isRelevant);
    await this.#documents.catchUp(isRelevant, inquiry);
    await Promise.all(
      [...new Set(documents.map(({ languageId }) => languageId))].map((id) => this.#wake(id)),
    );
    await inquiry.waitTill(settledTime);
  }

  /** For a question whose answer lies in the one file, and so needs no project. */
  async prepareOutline(document: TextDocument, inquiry: Inquiry): Promise<void> {
    await this.#documents.catchUp((path) => path === document.uri.fsPath, inquiry);
    await this.#wake(document.languageId);
  }

  /** For a question that TypeScript would answer in part while its projects load. */
  async awaitProjects(documents: TextDocument[], inquiry: Inquiry): Promise<void> {
    const scripts = documents.filter(isScript);
    const [script] = scripts;
    if (!script) return;
    await this.#documents.loadAll(await this.#projects.starterFor(scripts.map(({ uri }) => uri.fsPath)));
    if (await projectsLoaded(script)) this.#scriptsTime ??= performance.now();
    else
      inquiry.warn(
        "TypeScript's server did not confirm that its projects are loaded. See the window's TypeScript log.",
      );
  }

  /** An import that is not found may be one whose arrival TypeScript has missed, so that is checked once more. */
  async check(script: TextDocument): Promise<Problem[] | undefined> {
    const problems = await checkScript(script);
    const { revision } = this.#files;
    if (revision === this.#reloadedRevision || !problems?.some((one) => this.#missesKnownFile(one)))
      return problems;
    this.#reloadedRevision = revision;
    await reloadProjects();
    return checkScript(script);
  }

  /** Loads a file of each TypeScript project in which `word` may occur. */
  async loadProjects(word: RegExp, inquiry: Inquiry): Promise<TextDocument[]> {
    await this.#awaitArrivals(inquiry);
    return this.loadAll(await this.#projects.filesToSearch(word, inquiry), inquiry);
  }

  /** Loads a file of each other language that may have a server, which wakes it. */
  async loadSamples(inquiry: Inquiry): Promise<TextDocument[]> {
    const { revision } = this.#files;
    if (this.#samples?.revision !== revision) {
      const byEnding = new Map(Array.from(this.#files.paths, (path) => [extname(path), path]));
      const paths = [...addedLanguages().values()].flatMap((endings) =>
        endings.flatMap((ending) => byEnding.get(ending) ?? []).slice(0, 1),
      );
      this.#samples = { revision, paths: paths.filter((path) => !SCRIPT_FILE.test(path)) };
    }
    return inquiry.reliesOn(await this.#documents.loadAll(this.#samples.paths));
  }

  /** Asks again if the answer is empty only because the language's server has not started. */
  async ask<Item>(document: TextDocument, inquiry: Inquiry, question: () => Thenable<Item[] | undefined>) {
    const wasProven = this.#proven.has(document.languageId);
    const first = (await question()) ?? [];
    if (first.length > 0) this.#proven.add(document.languageId);
    if (first.length > 0 || wasProven) return first;
    const doubt = await this.awaitStart(document, inquiry);
    const second = (await question()) ?? [];
    if (second.length === 0 && doubt) inquiry.warn(doubt);
    return second;
  }

  /** No API tells that a server has started, but an outline proves it. Returns a warning if there is no proof. */
  async awaitStart(document: TextDocument, inquiry: Inquiry): Promise<string | undefined> {
    const { languageId } = document;
    if (this.#proven.has(languageId)) return undefined;
    if (isScript(document) && (await projectsLoaded(document))) this.#scriptsTime ??= performance.now();
    const isServed = extensionsFor(languageId).length > 0;
    const scriptsTime = isScript(document) ? this.#scriptsTime : undefined;
    const deadline = scriptsTime ? scriptsTime + SCRIPT_START_MS : this.wokenTimeOf(document) + START_MS;
    const hasOutline = async (): Promise<boolean> => !!(await outlineOf(document))?.length;
    if (await inquiry.until(hasOutline, isServed ? deadline : 0, ASK_AGAIN_MS)) this.#proven.add(languageId);
    if (this.#proven.has(languageId) || scriptsTime) return undefined;
    return isServed
      ? `The language server for ${languageId} has given nothing yet. It may not be ready, or not offer this.`
      : notServed(document);
  }

  wokenTimeOf({ languageId }: TextDocument): number {
    return this.#wokenTimes.get(languageId) ?? 0;
  }

  async scripts(): Promise<string[]> {
    await this.#files.recentChanges();
    return [...this.#files.paths].filter((path) => SCRIPT_FILE.test(path));
  }

  dispose(): void {
    this.#files.dispose();
    this.#documents.dispose();
  }

  #missesKnownFile(problem: Problem): boolean {
    const name = missingModuleIn(problem);
    if (!name) return false;
    const target = resolve(dirname(problem.path), name).replace(SCRIPT_FILE, "");
    return [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", "/index.ts"].some((ending) =>
      this.#files.paths.has(target + ending),
    );
  }

  /** TypeScript ignores its watcher's news of a file that is loaded, and then never finds it for an import. */
  async #awaitArrivals(inquiry: Inquiry): Promise<void> {
    const scripts = (await this.#files.recentChanges()).filter(({ path }) => SCRIPT_FILE.test(path));
    const blindUntil = loadedDocuments().some(isScript) ? this.#files.blindUntil : 0;
    await inquiry.waitTill(
      Math.max(blindUntil, ...scripts.map(({ arrivalTime = 0 }) => arrivalTime)) + SETTLE_MS,
    );
  }

  /** Loading a script that has changed tells TypeScript at once. Returns when the other changes will be known. */
  async #handOverChanges(isRelevant: (path: string) => boolean): Promise<number> {
    const changes = (await this.#files.recentChanges()).filter(({ path }) => isRelevant(path));
    const loaded = new Set(loadedDocuments().map(({ uri }) => uri.fsPath));
    const scripts = changes.filter(({ path }) => SCRIPT_FILE.test(path) && !loaded.has(path));
    if (scripts.length <= MAX_CHANGED_FILES)
      for (const { uri } of await this.#documents.loadAll(scripts.map(({ path }) => path)))
        loaded.add(uri.fsPath);
    const untold = changes.filter(({ path }) => !loaded.has(path) || SCRIPTS_CONFIG.test(path));
    const { blindUntil } = this.#files;
    this.changedTime = Math.max(this.changedTime, blindUntil, ...changes.map(({ time }) => time));
    return Math.max(blindUntil, ...untold.map(({ time }) => time)) + SETTLE_MS;
  }

  /** Loading the file has begun their activation. One that fails or hangs shows as a server that gives nothing. */
  async #wake(language: string): Promise<void> {
    if (this.#wokenTimes.has(language)) return;
    const activations = Promise.allSettled(extensionsFor(language).map(async (one) => one.activate()));
    await Promise.race([activations, delay(START_MS, undefined, { ref: false })]);
    this.#wokenTimes.set(language, performance.now());
  }
}
