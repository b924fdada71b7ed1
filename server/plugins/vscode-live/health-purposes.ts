/** Tells what each process of a VS Code is for. It reads their arguments, and passes none of them on. */
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { isObject } from "../../../shared/json";
import type { Output } from "../../../companion/protocol/messages";
import { isSameProcess, processTable } from "../../system/process-table";
import type { Member, Purpose } from "../ides/plugin";
import { CommandLine, type Instance, parseJson, recogniseInstance } from "../vscode/plugin";
import { hostsWithoutClient } from "./health-connections";
import type { Host } from "./host";

const ANSWER_MS = 2000;
const TYPESCRIPT = "vscode.typescript-language-features";
/** The editor ships these outside any extension's folder. */
const TYPESCRIPT_SCRIPT = /\/typescript\/lib\/(tsserver|typingsInstaller)\.js$/;
const LANGUAGE_SERVER_NAME =
  /language[-_.]?server|langserver|(^|[-_.])lsp?($|[-_.])|^(tsserver\.js|gopls|clangd|rust-analyzer|pylsp)$/i;
/** What VS Code's library for language clients adds. */
const LANGUAGE_SERVER_FLAGS = ["--node-ipc", "--stdio", "--clientProcessId"];
/** By the module that a helper is started with. */
const HELPERS = {
  extension_host: /extensionHostProcess$/,
  file_watcher: /watcherMain$/,
  terminal_host: /ptyHostMain$/,
};
/** By `--type`. */
const TYPES: Record<string, string> = {
  extensionHost: "extension_host",
  fileWatcher: "file_watcher",
  ptyHost: "terminal_host",
  renderer: "window",
};

export async function purposesOf(tree: Member[], hosts: Host[]): Promise<Map<number, Purpose>> {
  const instance = tree[0] && (await recogniseInstance(tree[0]));
  const connected = hosts.filter((host) => tree.some((member) => isSameProcess(member, host)));
  const [commands, activities] = await Promise.all([
    Promise.all(tree.map(({ pid }) => CommandLine.of(pid))),
    activitiesOf(connected),
  ]);

  const purposes = new Map<number, Purpose>();
  for (const [index, member] of tree.entries()) {
    const command = commands[index];
    const host = connected.find(({ pid }) => pid === member.pid);
    const above = member.above && purposes.get(member.above.pid);
    const role = host ? "extension_host" : roleOf(member, command, above);
    const started = activities.get(member.parent)?.children.find(({ pid }) => pid === member.pid);
    const plugin_id =
      above?.role === "extension_host"
        ? (started?.plugin_id ?? (await ownerOf(command, instance)))
        : above?.plugin_id;
    purposes.set(member.pid, { role, plugin_id, ...(host && windowOf(host)) });
  }

  const withRole = (role: string): Member[] => tree.filter(({ pid }) => purposes.get(pid)?.role === role);
  // A companion knows best whether its window is there, as long as it gets to run.
  const unsure = withRole("extension_host").filter(({ pid }) => activities.get(pid)?.isStalled !== false);
  for (const { pid } of hostsWithoutClient(withRole("server"), unsure))
    purposes.set(pid, { ...purposes.get(pid), role: "extension_host", abandoned: true });
  return purposes;
}

function windowOf({ id, facts }: Host): Partial<Purpose> {
  return { window: facts.workspace, ide_id: facts.isShown ? id : undefined, abandoned: !facts.isShown };
}

function roleOf(member: Member, command: CommandLine | undefined, above: Purpose | undefined): string {
  if (!above) return command && /\/node[^/]*$/.test(command.program) ? "server" : "main";
  if (above.role === "terminal_host") return "terminal";
  if (!command) return "other";
  if (above.role === "extension_host") return isLanguageServer(command) ? "language_server" : "other";
  // Variables are inherited, so they count only directly below the editor's own process.
  if (above.role !== "server" && above.role !== "main")
    return command.has("--type=renderer") && above.role === "helper" ? "window" : "other";
  const type = /(?:^| )--type=(\w+)/.exec(processTable.argumentsOf(member.pid).join(" "))?.[1];
  const entry = command.variable("VSCODE_ESM_ENTRYPOINT") ?? command.variable("VSCODE_AMD_ENTRYPOINT") ?? "";
  const role = TYPES[type ?? ""] ?? Object.entries(HELPERS).find(([, module]) => module.test(entry))?.[0];
  if (role) return role;
  if (command.variable("CODE_SERVER_PARENT_PID") === String(member.parent)) return "server";
  return type ? "helper" : "other";
}

/** Its program, and what that runs if it is an interpreter. A later argument may name any extension's folder. */
function filesOf(command: CommandLine): string[] {
  const script = command.absolute(command.words.find((word) => !word.startsWith("-") && word.includes("/")));
  return script ? [command.program, script] : [command.program];
}

function isLanguageServer(command: CommandLine): boolean {
  return (
    command.has(...LANGUAGE_SERVER_FLAGS) ||
    filesOf(command).some((file) => LANGUAGE_SERVER_NAME.test(basename(file)))
  );
}

/** By the host's pid. The tree is of most use when a host does not answer, so that is no failure. */
async function activitiesOf(hosts: Host[]): Promise<Map<number, Output<"activity"> | undefined>> {
  const options = { timeoutMs: ANSWER_MS };
  const answers = hosts.map(
    async (host) => [host.pid, await host.ask("activity", {}, options).catch(() => undefined)] as const,
  );
  return new Map(await Promise.all(answers));
}

/** The extension in whose folder, or in whose storage, a process's program is. */
async function ownerOf(command?: CommandLine, instance?: Instance): Promise<string | undefined> {
  if (!command || !instance) return undefined;
  for (const file of filesOf(command)) {
    const inside = (root: string): string | undefined =>
      file.startsWith(`${root}/`) ? file.slice(root.length + 1).split("/", 1)[0] : undefined;
    for (const root of [instance.extensionsPath, join(instance.path, "extensions")]) {
      const folder = inside(root);
      const id = folder && (await idAt(join(root, folder)));
      if (id) return id;
    }
    const stored = inside(join(instance.dataPath, "User/globalStorage"));
    if (stored) return stored.toLowerCase();
    if (TYPESCRIPT_SCRIPT.test(file)) return TYPESCRIPT;
  }
  return undefined;
}

async function idAt(folder: string): Promise<string | undefined> {
  const manifest = await readFile(join(folder, "package.json"), "utf8")
    .then(parseJson)
    .catch(() => undefined);
  const { publisher, name } = isObject(manifest) ? manifest : {};
  return typeof publisher === "string" && typeof name === "string"
    ? `${publisher}.${name}`.toLowerCase()
    : undefined;
}
