import { Disposable, languages, TabInputText, type TextDocument, type Uri, window, workspace } from "vscode";
import { hasTab } from "./tabs";

/** A server that checks only files with a tab clears a file's problems within this time of its closing. */
const CLEARING_MS = 2000;

interface State {
  /** Since when the file has been waiting to be checked. Absent once its problems have been reported. */
  dueTime?: number;
  /** When they first were. */
  reportTime?: number;
  tabClosedTime?: number;
}

/** Follows whether the problems that the editor holds for a file are those of its present text. */
export class Checks {
  /** When a file's text or a setting last changed in the editor. */
  editedTime = 0;
  readonly #states = new Map<string, State>();
  readonly #listeners = Disposable.from(
    workspace.onDidOpenTextDocument((document) => this.#markDue(document)),
    workspace.onDidCloseTextDocument(({ uri }) => this.#states.delete(uri.toString())),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length === 0 || document.uri.scheme !== "file") return;
      this.editedTime = performance.now();
      this.#markDue(document);
    }),
    workspace.onDidChangeConfiguration(() => (this.editedTime = performance.now())),
    window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
      for (const state of this.#statesOf(closed)) state.tabClosedTime = performance.now();
      for (const state of this.#statesOf(opened)) state.dueTime &&= performance.now();
    }),
    languages.onDidChangeDiagnostics(({ uris }) => uris.forEach((uri) => this.#onReport(uri))),
  );

  constructor() {
    // One that has a tab has been checked before Porthole came.
    for (const document of workspace.textDocuments) {
      if (hasTab(document.uri)) this.#states.set(document.uri.toString(), {});
      else this.#markDue(document);
    }
  }

  dueTimeOf({ uri }: TextDocument): number | undefined {
    return this.#states.get(uri.toString())?.dueTime;
  }

  reportTimeOf({ uri }: TextDocument): number {
    return this.#states.get(uri.toString())?.reportTime ?? 0;
  }

  dispose(): void {
    this.#listeners.dispose();
  }

  #markDue({ uri }: TextDocument): void {
    if (uri.scheme === "file") this.#states.set(uri.toString(), { dueTime: performance.now() });
  }

  #statesOf(tabs: readonly { input: unknown }[]): State[] {
    return tabs.flatMap(
      ({ input }) => (input instanceof TabInputText && this.#states.get(input.uri.toString())) || [],
    );
  }

  #onReport(uri: Uri): void {
    const state = this.#states.get(uri.toString());
    if (!state) return;
    const hasJustClosed = performance.now() - (state.tabClosedTime ?? -Infinity) < CLEARING_MS;
    const isCleared = hasJustClosed && !hasTab(uri) && languages.getDiagnostics(uri).length === 0;
    if (state.dueTime && !isCleared) state.reportTime = performance.now();
    state.dueTime = isCleared ? performance.now() : undefined;
  }
}
