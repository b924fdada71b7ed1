import {
  commands,
  Position,
  Range,
  type Tab,
  TabInputCustom,
  TabInputNotebook,
  TabInputNotebookDiff,
  TabInputText,
  TabInputTextDiff,
  Uri,
  window,
  workspace,
} from "vscode";
import type { CaretReport, TabReport } from "../../protocol/editors";
import type { Input } from "../../protocol/messages";
import { pathOf, placeOf } from "./places";

/** The paths that have a tab only for as long as they are being checked. The user's lists leave them out. */
const borrowed = new Set<string>();

function uriOf({ input }: Tab): Uri | undefined {
  if (input instanceof TabInputTextDiff || input instanceof TabInputNotebookDiff) return input.modified;
  const hasUri =
    input instanceof TabInputText || input instanceof TabInputCustom || input instanceof TabInputNotebook;
  return hasUri ? input.uri : undefined;
}

function fileTabs(): { tab: Tab; uri: Uri; path: string }[] {
  return window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap((tab) => {
      const uri = uriOf(tab);
      return uri ? { tab, uri, path: pathOf(uri) } : [];
    });
}

function isBorrowed(tab: Tab): boolean {
  const uri = uriOf(tab);
  return !!uri && borrowed.has(pathOf(uri));
}

export function hasTab(uri: Uri): boolean {
  return fileTabs().some(({ path }) => path === pathOf(uri));
}

/** The files on this box that the user has open as text. */
export function textTabs(): Uri[] {
  return fileTabs()
    .filter(
      ({ tab, uri, path }) =>
        tab.input instanceof TabInputText && uri.scheme === "file" && !borrowed.has(path),
    )
    .map(({ uri }) => uri);
}

/** Not `activeTextEditor`, which is the Output panel while that has the focus. */
function activeUri(): Uri | undefined {
  const { activeTab } = window.tabGroups.activeTabGroup;
  const uri = activeTab && uriOf(activeTab);
  return uri && !borrowed.has(pathOf(uri)) ? uri : undefined;
}

/** A file that is open in several groups is listed once. */
export function listTabs(): TabReport[] {
  const active = activeUri();
  const reports = new Map<string, TabReport>();
  for (const { tab, uri, path } of fileTabs()) {
    if (borrowed.has(path)) continue;
    const project = workspace.getWorkspaceFolder(uri)?.name;
    reports.set(path, { path, active: !!active && path === pathOf(active), modified: tab.isDirty, project });
  }
  return [...reports.values()];
}

export function readCaret({ maxSelection }: Input<"caret">): CaretReport {
  const uri = activeUri();
  if (!uri) return {};
  const editor = [window.activeTextEditor, ...window.visibleTextEditors].find(
    (one) => one && pathOf(one.document.uri) === pathOf(uri),
  );
  if (!editor) return { path: pathOf(uri) };
  const selected = editor.document.getText(editor.selection);
  return {
    ...placeOf(uri, editor.selection.active),
    selection: selected.slice(0, maxSelection) || undefined,
    selection_truncated: selected.length > maxSelection || undefined,
  };
}

/** The editor itself chooses how to show a file, and moves a caret that is past the end. */
export async function openFile({ path, line, column = 1 }: Input<"open">): Promise<void> {
  const caret = line === undefined ? undefined : new Position(line - 1, column - 1);
  borrowed.delete(path);
  const selection = caret && new Range(caret, caret);
  await commands.executeCommand("vscode.open", Uri.file(path), { preview: false, selection });
}

/** Where the number of tabs is limited, one more would close one of the user's. */
export function mayBorrowTab(): boolean {
  return !workspace.getConfiguration("workbench.editor.limit").get("enabled");
}

/** Gives a file a tab behind the others while `work` runs. The tab stays if the user turns to it meanwhile. */
export async function withBorrowedTab<Result>(uri: Uri, work: () => Promise<Result>): Promise<Result> {
  const path = pathOf(uri);
  // In a group with no tab of the user's, it becomes the active one by itself.
  const wasAlone = window.tabGroups.activeTabGroup.tabs.every(isBorrowed);
  borrowed.add(path);
  try {
    // A preview would take the place of the user's own.
    const options = { background: true, preserveFocus: true, preview: false };
    await commands.executeCommand("vscode.openWith", uri, "default", options);
    return await work();
  } finally {
    const tab = fileTabs().find((one) => one.path === path)?.tab;
    const isUnwanted = tab && isBorrowed(tab) && !tab.isDirty && (wasAlone || !tab.isActive);
    if (isUnwanted) await window.tabGroups.close(tab, true).then(undefined, () => {});
    borrowed.delete(path);
  }
}
