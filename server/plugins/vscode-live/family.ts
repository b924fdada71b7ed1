import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { attachmentIn } from "../../../companion/protocol/places";
import { PortholeError } from "../../kernel/errors";
import { isSameProcess, type ProcessEntry, processTable } from "../../system/process-table";
import type {
  AttachedIde,
  Attachment,
  IdeFamily,
  Member,
  Program,
  Purpose,
  RunningIde,
} from "../ides/plugin";
import { type Instance, recogniseInstance } from "../vscode/plugin";
import { healthOf } from "./health";
import { purposesOf } from "./health-purposes";
import type { Host } from "./host";
import type { Installer } from "./installer";
import { instanceAround, type Windows } from "./windows";

/** An open window loads a new extension by itself, in a second or two. */
const FIRST_HOST_WAIT_MS = 15_000;
const OTHER_HOSTS_WAIT_MS = 2000;
const LOOK_AGAIN_MS = 100;
/** How a server and a desktop program start an extension host. */
const HOST_ARGUMENT = /--type=extensionHost|--utility-sub-type=node\.mojom\.NodeService/;

/** VS Code and its relatives. The program is what is attached, and each of its windows is then an IDE. */
export class VscodeFamily implements IdeFamily {
  readonly name = "vscode";
  readonly leave =
    "Read files through it, open or not, see its tabs and logged errors, and open files in it.";

  constructor(
    private readonly windows: Windows,
    private readonly installer: Installer,
    private readonly home: string,
  ) {}

  async recognise(processes: ProcessEntry[]): Promise<RunningIde[]> {
    const instances = await Promise.all(processes.map(recogniseInstance));
    // A window whose program is not recognised, as on macOS, stands for that program.
    const strays = this.windows
      .hosts()
      .filter((host) => !host.instance && processes.some((entry) => isSameProcess(entry, host)));
    return [
      ...instances.filter((instance) => instance !== undefined).map((instance) => this.#describe(instance)),
      ...strays.map(({ program, facts, extensionsPath }): RunningIde => {
        return {
          ...program,
          kind: "vscode",
          version: facts.version,
          extensions_path: extensionsPath,
          attached: true,
        };
      }),
    ];
  }

  async around(entry: ProcessEntry): Promise<RunningIde | undefined> {
    const isChild = processTable.variableOf([entry.pid], "CODE_SERVER_PARENT_PID").get(entry.pid);
    const instance =
      isHost(entry) || isChild === String(entry.parent) ? await instanceAround(entry) : undefined;
    return instance && this.#describe(instance);
  }

  attached(): AttachedIde[] {
    return this.windows.list().map(({ host }) => asIde(host));
  }

  purposes(tree: Member[]): Promise<Map<number, Purpose>> {
    return purposesOf(tree, this.windows.hosts());
  }

  async attach(program: RunningIde, signal: AbortSignal): Promise<Attachment> {
    const { extensions_path: path = "" } = program;
    const otherHome = this.installer.homeIn(path);
    const warnings = (await this.installer.install(path)) ? [`The companion is installed in ${path}.`] : [];
    if (otherHome && otherHome !== this.home)
      warnings.push(
        `It was attached to the Porthole in ${otherHome}. Windows that are open stay there until they are reloaded.`,
      );

    await this.#waitForHosts(program, signal);
    const ides = this.attached().filter((ide) => isSameProcess(ide.program, program));
    if (ides.length === 0)
      warnings.push("No window is connected yet. Open or reload one, and it will connect by itself.");
    return { ides, warnings };
  }

  async detach(program: Program): Promise<string[]> {
    const entry = processTable.find(program.pid);
    const path =
      this.windows.hosts().find((host) => isSameProcess(host.program, program))?.extensionsPath ??
      (entry && (await recogniseInstance(entry)))?.extensionsPath;
    if (!path) throw new PortholeError("not_found", `${program.name} has ended.`);
    this.installer.remove(path);
    const hosts = this.windows.hosts().filter(({ facts }) => !existsSync(facts.companionPath));
    for (const host of hosts) this.windows.disconnect(host);
    const others = hosts.length > 1 ? ` All ${hosts.length} windows that loaded it are detached.` : "";
    return [`The companion is removed from ${path}.${others}`];
  }

  /** Keeps an attached editor's companion that of this release. A window gets it at its next reload. */
  async update({ facts, extensionsPath }: Host): Promise<void> {
    const isAttached =
      attachmentIn(facts.companionPath) && this.installer.homeIn(extensionsPath) === this.home;
    if (isAttached) await this.installer.install(extensionsPath);
  }

  /** The host of a window that has been closed never loads the companion, so not all may come. */
  async #waitForHosts(program: Program, signal: AbortSignal): Promise<void> {
    const expected = await countHosts(program);
    let deadline = performance.now() + FIRST_HOST_WAIT_MS;
    while (performance.now() < deadline) {
      const connected = this.windows.hosts().filter((host) => isSameProcess(host.program, program));
      if (connected.length >= expected) return;
      if (connected.length > 0) deadline = Math.min(deadline, performance.now() + OTHER_HOSTS_WAIT_MS);
      await delay(LOOK_AGAIN_MS, undefined, { signal });
    }
  }

  #describe({ extensionsPath, dataPath, ...instance }: Instance): RunningIde {
    return {
      ...instance,
      kind: "vscode",
      extensions_path: extensionsPath,
      data_path: dataPath,
      attached: this.installer.homeIn(extensionsPath) === this.home,
      attach_note:
        `Attaching installs Porthole's companion extension in ${extensionsPath}. Every window that loads ` +
        "extensions from there then connects to Porthole. Operators can read its open files and problems and " +
        "run its commands, and whoever uses the window can control this box's runs. Detaching removes the extension.",
    };
  }
}

function asIde(host: Host): AttachedIde {
  const { id, pid, start, program, facts } = host;
  return {
    id,
    pid,
    start,
    program,
    name: facts.workspace,
    ...healthOf(host),
  };
}

function isHost({ pid }: ProcessEntry): boolean {
  return HOST_ARGUMENT.test(processTable.argumentsOf(pid).join(" "));
}

async function countHosts(program: Program): Promise<number> {
  const hosts = processTable.list().filter(isHost);
  const instances = await Promise.all(hosts.map(instanceAround));
  return instances.filter((instance) => instance && isSameProcess(instance, program)).length;
}
