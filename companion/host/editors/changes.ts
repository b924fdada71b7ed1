import { Disposable, languages, window, workspace } from "vscode";
import type { Link } from "../link";

/** However a language server floods, the dashboard is told no more often than this. */
const NOTICE_INTERVAL_MS = 150;

/** The first change is told at once, and those that follow it closely are told together. */
export function reportChanges({ server }: Link): Disposable {
  let pause: NodeJS.Timeout | undefined;
  let hasMore = false;
  const onChange = (): void => {
    hasMore = pause !== undefined;
    if (hasMore) return;
    server.tell("editorsChanged", {});
    pause = setTimeout(() => {
      pause = undefined;
      if (hasMore) onChange();
    }, NOTICE_INTERVAL_MS);
  };
  return Disposable.from(
    languages.onDidChangeDiagnostics(onChange),
    window.tabGroups.onDidChangeTabs(onChange),
    window.tabGroups.onDidChangeTabGroups(onChange),
    workspace.onDidGrantWorkspaceTrust(onChange),
    { dispose: () => clearTimeout(pause) },
  );
}
