import { basename } from "node:path";
import { Disposable, env, type ExtensionContext, version, workspace } from "vscode";
import { PROTOCOL } from "../protocol/messages";
import type { Link } from "./link";

export function reportFacts({ server, attendance }: Link, context: ExtensionContext): Disposable {
  const report = (): void =>
    server.tell("facts", {
      protocol: PROTOCOL,
      pid: process.pid,
      companionPath: context.extensionPath,
      appName: env.appName,
      appRoot: env.appRoot,
      version,
      workspace: workspaceName(),
      folders: workspaceFolders(),
      isTrusted: workspace.isTrusted,
      isShown: attendance.isShown,
    });

  report();
  return Disposable.from(
    workspace.onDidChangeWorkspaceFolders(report),
    workspace.onDidGrantWorkspaceTrust(report),
    attendance.onChange(report),
  );
}

export function workspaceFolders(): string[] {
  return (workspace.workspaceFolders ?? []).flatMap(({ uri }) => (uri.scheme === "file" ? uri.fsPath : []));
}

/** `workspace.name` has the remote's address in it. */
function workspaceName(): string {
  const { workspaceFile, workspaceFolders: folders = [] } = workspace;
  if (workspaceFile?.scheme === "file") return basename(workspaceFile.fsPath, ".code-workspace");
  return folders.map(({ name }) => name).join(", ") || "Empty window";
}
