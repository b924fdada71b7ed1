import { existsSync } from "node:fs";
import { languages, type TextDocument, type Uri } from "vscode";
import { isWithin } from "../../../server/system/paths";
import type { ProblemQuery } from "../../protocol/editors";
import type { Checks } from "./checks";
import type { Inquiry } from "./inquiry";
import { extensionsFor } from "./language-extensions";
import type { LanguageServers } from "./language-servers";
import { pathOf } from "./places";
import { type FileProblems, found, pageOfProblems, reported } from "./problem-page";
import { textTabs } from "./tabs";
import { isChecked, projectsLoaded } from "./tsserver";
import { Verdicts } from "./verdicts";

/** Of open files, and of scripts. The editor keeps only about fifty files that have no tab. */
const MAX_FILES_CHECKED = 25;
const MAX_FILES_REMEMBERED = 15;

const SHOWN =
  "What the editor's Problems panel has now. Most language servers check only the files that are open.";
const OPEN_FILES =
  "The open files, those lately asked about, and whatever else the editor's Problems panel has.";
const NO_OTHERS = "Other files were not checked: give a file's path to check it.";

interface Scope {
  documents: TextDocument[];
  covers: string;
}

/** Chooses the files that a question about problems covers. */
export class Problems {
  /** The latest last. */
  #askedAbout: string[] = [];
  readonly #verdicts: Verdicts;

  constructor(
    private readonly servers: () => LanguageServers,
    checks: Checks,
  ) {
    this.#verdicts = new Verdicts(servers, checks);
  }

  async find(query: ProblemQuery, inquiry: Inquiry) {
    const { file, folder, refresh } = query;
    const isWanted = (path: string): boolean => (file ? path === file : !folder || isWithin(path, folder));
    const { documents, covers } = !refresh
      ? { documents: [], covers: SHOWN }
      : await (file ? this.#loadOne(file, inquiry) : this.#loadSome(isWanted, !!folder, inquiry));
    const files = new Map<string, FileProblems>();
    const check = async (document: TextDocument): Promise<void> => {
      const { problems, doubt } = await this.#verdicts.on(document, inquiry);
      files.set(document.uri.fsPath, found(document.uri.fsPath, problems));
      if (doubt) inquiry.warn(doubt);
    };
    await Promise.all(documents.map(check));
    for (const [uri, diagnostics] of file && refresh ? [] : languages.getDiagnostics()) {
      const path = pathOf(uri);
      if (diagnostics.length === 0 || !isWanted(path) || files.has(path)) continue;
      if (!refresh || !isGone(uri)) files.set(path, reported(path, uri, diagnostics));
    }
    const page = pageOfProblems([...files.values()], query);
    if (refresh && documents.length === 0 && page.total === 0)
      inquiry.warn(
        "No file was checked, since none that a language server serves is open. Give a file's path.",
      );
    return { ...page, covers };
  }

  async #loadOne(file: string, inquiry: Inquiry): Promise<Scope> {
    const document = await this.servers().load(file, inquiry);
    this.#askedAbout = [...this.#askedAbout.filter((path) => path !== file), file].slice(
      -MAX_FILES_REMEMBERED,
    );
    await this.servers().prepare([document], inquiry);
    const covers = document.isDirty
      ? "The file with its unsaved changes in the editor."
      : "The file as it is on disk.";
    return { documents: [document], covers };
  }

  async #loadSome(isWanted: (path: string) => boolean, isFolder: boolean, inquiry: Inquiry): Promise<Scope> {
    const servers = this.servers();
    const tabs = textTabs()
      .map(({ fsPath }) => fsPath)
      .filter(isWanted);
    if (tabs.length > MAX_FILES_CHECKED)
      inquiry.warn(`Only the first ${MAX_FILES_CHECKED} open files were checked afresh.`);
    const scripts = (await servers.scripts()).filter(isWanted);
    const [sample] = await servers.loadAll(
      scripts.length <= MAX_FILES_CHECKED ? scripts.slice(0, 1) : [],
      inquiry,
    );
    // Where TypeScript's own server cannot be asked, each of them would need a tab.
    const isAll = !!sample && isChecked(sample) && (await projectsLoaded(sample));
    if (isFolder && scripts.length > MAX_FILES_CHECKED)
      inquiry.warn(
        `The folder has over ${MAX_FILES_CHECKED} scripts, which is too many to check. ${NO_OTHERS}`,
      );
    const paths = new Set([
      ...tabs.slice(0, MAX_FILES_CHECKED),
      ...this.#askedAbout.filter(isWanted),
      ...(isAll ? scripts : []),
    ]);
    const documents = await servers.loadAll([...paths], inquiry);
    await servers.prepare(documents, inquiry);
    return {
      documents: documents.filter(({ languageId }) => extensionsFor(languageId).length > 0),
      covers: `${OPEN_FILES} ${isAll ? "The TypeScript and JavaScript files, outside hidden folders, dependencies and build output, were checked too. " : ""}${NO_OTHERS}`,
    };
  }
}

/** A server may keep a deleted file's problems for minutes. */
function isGone({ scheme, fsPath }: Uri): boolean {
  return scheme === "file" && !existsSync(fsPath);
}
