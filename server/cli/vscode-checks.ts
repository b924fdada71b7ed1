/** What `porthole doctor --ide` says of a VS Code. It only looks, since attaching would install an extension. */
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { Installer } from "../plugins/vscode-live/installer";
import type { Instance } from "../plugins/vscode/plugin";
import type { Home } from "../store/home";
import { runningServer } from "../store/lock";
import type { Finding } from "./checks";

export function* runVscodeChecks(home: Home, instance: Instance): Generator<Finding, void> {
  const { name, version, path, pid, extensionsPath, dataPath } = instance;
  yield {
    name: "VS Code",
    status: "ok",
    detail: [name, version, `(pid ${pid}) in ${path}`].filter(Boolean).join(" "),
  };
  yield { name: "Data", status: "ok", detail: dataPath };
  yield canWriteIn(extensionsPath)
    ? { name: "Extensions", status: "ok", detail: extensionsPath }
    : {
        name: "Extensions",
        status: "failed",
        detail: `${extensionsPath} cannot be written, so the companion cannot be installed or updated.`,
        fix: "Give your account leave to write there, or start the editor with another --extensions-dir.",
      };

  const attachedTo = new Installer(home.root).homeIn(extensionsPath);
  if (attachedTo !== home.root) {
    yield {
      name: "Companion",
      status: "note",
      detail: attachedTo
        ? `It connects to the Porthole in ${attachedTo}.`
        : "It is not installed by Porthole.",
      fix: `\`porthole call ide_attach '{"pid": ${pid}}'\` installs it for this Porthole.`,
    };
  } else if (runningServer(home)) {
    yield { name: "Companion", status: "ok", detail: "It is installed, for this Porthole." };
  } else {
    const detail = "It is installed, and waits for Porthole, which is not running.";
    yield { name: "Companion", status: "note", detail, fix: "Run `porthole serve`." };
  }
}

/** A folder that is missing would be made. */
function canWriteIn(folder: string): boolean {
  if (!existsSync(folder)) return canWriteIn(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
