/** Processes that are laid out and started as the VS Code family's are, and only wait. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./ides";
import type { Porthole } from "./porthole";

const WAIT = "console.log(); process.stdin.resume();";

const install = (root: string, product: object) => ({
  [`${root}/product.json`]: JSON.stringify({ version: "1.96.0", ...product }),
  [`${root}/extensions/.keep`]: "",
});

const KINDS = {
  server: {
    files: {
      ...install("app", { nameLong: "Cursor", serverDataFolderName: ".cursor-server" }),
      "app/out/server-main.js": WAIT,
    },
    command: () => [process.execPath, "app/out/server-main.js"],
  },
  // As its release's launcher starts it, by the package's folder.
  "code-server": {
    files: {
      ...install("app/lib/vscode", { nameLong: "code-server", codeServerVersion: "4.1.0" }),
      "app/index.js": WAIT,
    },
    command: () => [process.execPath, "app"],
  },
  desktop: {
    files: install("app/resources/app", {
      nameLong: "Visual Studio Code",
      nameShort: "Code",
      dataFolderName: ".vscode",
    }),
    command(folder: string) {
      copyFileSync("/bin/sh", join(folder, "app/code"));
      return ["app/code", "-c", "echo; read line", "code"];
    },
  },
};

export type StandInKind = keyof typeof KINDS;

/** Its HOME and its working directory are `folder`. */
export async function startStandIn(
  porthole: Porthole,
  kind: StandInKind,
  flags: string[] = [],
  { env = {}, files = {} } = {},
) {
  const folder = writeFiles(mkdtempSync(join(porthole.directory, "editor ")), {
    ...KINDS[kind].files,
    ...files,
  });
  const [program, ...words] = KINDS[kind].command(folder);
  const child = spawn(program, [...words, ...flags], { cwd: folder, env: { HOME: folder, ...env } });
  await once(child.stdout, "data");
  return {
    pid: child.pid,
    folder,
    row: async () => (await porthole.call("ide_list_running")).ides.find(({ pid }) => pid === child.pid),
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await once(child, "exit");
    },
  };
}
