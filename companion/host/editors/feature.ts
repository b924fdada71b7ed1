import { Disposable, type ExtensionContext } from "vscode";
import type { Link } from "../link";
import { reportChanges } from "./changes";
import { answerAboutCode } from "./knowledge";
import { runCommand } from "./run-command";
import { listTabs, openFile, readCaret } from "./tabs";

export function answerEditors(link: Link, { globalStorageUri }: ExtensionContext): Disposable {
  const { server } = link;
  /** These listen to the editor, which is wasted while Porthole is away. */
  let whileConnected: Disposable | undefined;
  const onConnectionChange = (): void => {
    whileConnected?.dispose();
    whileConnected = link.home
      ? Disposable.from(reportChanges(link), answerAboutCode(server, globalStorageUri.fsPath))
      : undefined;
  };
  return Disposable.from(
    link.onConnectionChange(onConnectionChange),
    server.answer("tabs", listTabs),
    server.answer("caret", readCaret),
    server.answer("open", openFile),
    server.answer("runCommand", runCommand),
    { dispose: () => void whileConnected?.dispose() },
  );
}
