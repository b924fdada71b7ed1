import { setTimeout as delay } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import { HAS_PROC, isSameProcess, type ProcessIdentity, processTable } from "../../system/process-table";
import { approvalsPlugin } from "../approvals/plugin";
import { type OwnedProcess, type Processes, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import {
  type AttachedIde,
  type Attachment,
  type IdeFamily,
  ideFamiliesPoint,
  type Program,
  type RunningIde,
} from "./family";
import { memberIdOf } from "./process-tree";
import type { RunningIdeInfo } from "./schemas";

/** A run that has just been launched may still be in its shell script. */
const START_WAIT_MS = 5000;
/** A process that has just been started is no JVM until it has loaded the library. */
const LOAD_WAIT_MS = 500;
const LOOK_AGAIN_MS = 100;

interface Found {
  ide: RunningIde;
  family: IdeFamily;
  processId?: string;
}

/** The IDEs that run on the box, and which agents may look into each. */
export class RunningIdes {
  /** For each program, the credentials that have attached to it, or were given leave to use it. */
  readonly #admitted = new LRUCache<string, Set<string>>({ max: 1000 });
  /** For each program, the credential that attached it while it was not. */
  readonly #attachers = new LRUCache<string, string>({ max: 1000 });
  readonly #processes: Processes;

  constructor(private readonly context: PluginContext<Services>) {
    this.#processes = context.use(processesPlugin);
  }

  async list(): Promise<RunningIdeInfo[]> {
    const rows = (await this.#find(() => true)).map(({ ide: program, family, processId }): RunningIdeInfo => {
      const { start: _start, attached, ...described } = program;
      const ides = family.attached().filter((ide) => isSameProcess(ide.program, program));
      return {
        ...described,
        ...idsOf(program, ides),
        attached: attached || ides.length > 0,
        process_id: processId,
      };
    });
    return rows.toSorted((a, b) => Number(a.kind === "jvm") - Number(b.kind === "jvm") || a.pid - b.pid);
  }

  attached(): AttachedIde[] {
    return this.#families().flatMap((family) => family.attached());
  }

  find(ideId: string): AttachedIde | undefined {
    return this.attached().find(({ id }) => id === ideId);
  }

  get(ideId: string): AttachedIde {
    const ide = this.find(ideId);
    if (ide) return ide;
    throw notAttached(ideId);
  }

  async attach(target: number | string, call: CallContext): Promise<Attachment & { program: RunningIde }> {
    const { ide: program, family } = await (typeof target === "number"
      ? this.#withPid(target)
      : this.#inRun(target, call));
    await this.#requireLeave(program, family, call, program.attach_note);
    const wasAttached =
      program.attached === true || family.attached().some((ide) => isSameProcess(ide.program, program));
    const attachment = await family.attach(program, call.signal);
    if (!wasAttached) this.#attachers.set(memberIdOf(program), call.caller.credential_id);
    this.#remember(program, call);
    return { ...attachment, program };
  }

  /** `target` is an `ide_id` or a pid. */
  async detach(target: number | string, call: CallContext): Promise<string[]> {
    const { program, family } = await this.programOf(target);
    if (
      !this.#isOwn(program, call) &&
      this.#attachers.get(memberIdOf(program)) !== call.caller.credential_id
    ) {
      const title = `${call.caller.name} wants to detach ${program.name} (pid ${program.pid})`;
      const content = [
        { kind: "text" as const, label: "What changes", text: "Porthole leaves it, for everyone." },
      ];
      await this.context.use(approvalsPlugin).require({ tool: "ide_detach", title, content }, call);
    }
    const warnings = await family.detach(program);
    this.#admitted.delete(memberIdOf(program));
    this.#attachers.delete(memberIdOf(program));
    return warnings;
  }

  /** `target` is an `ide_id`, or the pid of a program that need not be attached. */
  async programOf(target: number | string): Promise<{ program: Program; family: IdeFamily }> {
    if (typeof target === "number") {
      const { ide, family } = await this.#withPid(target);
      return { program: ide, family };
    }
    for (const family of this.#families()) {
      const ide = family.attached().find(({ id }) => id === target);
      if (ide) return { program: ide.program, family };
    }
    throw notAttached(target);
  }

  /** Whatever reads an IDE's screen or editors, or acts in it, passes here first. */
  async admit(ideId: string, call: CallContext): Promise<void> {
    const { program, family } = await this.programOf(ideId);
    await this.#requireLeave(program, family, call);
    this.#remember(program, call);
  }

  /** Whether `admit` would pass without asking anyone. */
  isAdmitted(program: ProcessIdentity, call: CallContext): boolean {
    return (
      this.#admitted.get(memberIdOf(program))?.has(call.caller.credential_id) === true ||
      this.#isOwn(program, call)
    );
  }

  /** A person may do as they like with any IDE, and an agent with one that it has started. */
  #isOwn(program: ProcessIdentity, { caller }: CallContext): boolean {
    if (caller.kind !== "agent") return true;
    const { run } = this.#processes.census.processes().get(program.pid) ?? {};
    return run?.state.label.credentialId === caller.credential_id;
  }

  #remember(program: Program, { caller }: CallContext): void {
    const key = memberIdOf(program);
    this.#admitted.set(key, (this.#admitted.get(key) ?? new Set<string>()).add(caller.credential_id));
  }

  async #requireLeave(ide: Program, { leave }: IdeFamily, call: CallContext, note?: string): Promise<void> {
    if (this.isAdmitted(ide, call)) return;
    const request = {
      tool: "ide_attach",
      title: `${call.caller.name} wants to attach to ${ide.name} (pid ${ide.pid})`,
      content: [
        { kind: "text" as const, label: "It could then", text: leave },
        ...(note ? [{ kind: "text" as const, label: "What changes", text: note }] : []),
      ],
    };
    await this.context.use(approvalsPlugin).require(request, call);
  }

  async #withPid(pid: number): Promise<Found> {
    if (!HAS_PROC) throw new PortholeError("unavailable", "Porthole can attach only on Linux.");
    const deadline = performance.now() + LOAD_WAIT_MS;
    for (let entry = processTable.find(pid); entry; entry = processTable.find(pid)) {
      const [found] = await this.#find((other) => other.pid === pid);
      if (found) return found;
      for (const family of this.#families()) {
        const ide = await family.around?.(entry);
        if (ide) return { ide, family };
      }
      if (performance.now() > deadline) {
        const cause = `The process ${pid} is not an IDE or a JVM of the server's account, so it was left alone.`;
        throw new PortholeError("invalid_input", cause, {
          hint: "ide_list_running lists what can be attached to.",
        });
      }
      await delay(LOOK_AGAIN_MS);
    }
    throw new PortholeError("not_found", `No process has the pid ${pid}.`);
  }

  async #inRun(processId: string, { signal }: CallContext): Promise<Found> {
    const run = await this.#processes.get(processId);
    const deadline = performance.now() + START_WAIT_MS;
    while (this.#processes.alive().includes(run)) {
      const all = await this.#find((entry) => entry.run === run);
      const ides = all.filter(({ ide }) => ide.kind !== "jvm");
      const [first, second] = ides.length > 0 ? ides : all;
      if (first && !second) return first;
      if (second) {
        const choices = all.map(({ ide }) => `${ide.name} (pid ${ide.pid})`).join(", ");
        throw new PortholeError("conflict", `The process ${run.id} has several: ${choices}. Give a pid.`);
      }
      if (performance.now() > deadline)
        throw new PortholeError(
          "invalid_input",
          `The process ${run.id} runs no IDE or JVM, so it was left alone.`,
        );
      await delay(LOOK_AGAIN_MS, undefined, { signal });
    }
    throw new PortholeError(
      "conflict",
      `The process ${run.id} has ended. Restart it, and attach the new run.`,
    );
  }

  async #find(isWanted: (entry: OwnedProcess) => boolean): Promise<Found[]> {
    const processes = this.#processes.census.processes();
    const server = processes.get(process.pid);
    // These are the server's compilers. As pid 1, it is also the parent of every orphan.
    const isOwn = ({ parent, session }: OwnedProcess): boolean =>
      parent === server?.pid && session === server.session;
    const wanted = [...processes.values()].filter((entry) => isWanted(entry) && !isOwn(entry));
    const found: Found[] = [];
    for (const family of this.#families()) {
      for (const ide of await family.recognise(wanted))
        found.push({ ide, family, processId: processes.get(ide.pid)?.run?.id });
    }
    return found;
  }

  #families(): IdeFamily[] {
    return this.context.extensionsOf(ideFamiliesPoint);
  }
}

/** How a program's IDEs are told to a caller. */
export function idsOf({ kind }: RunningIde, ides: AttachedIde[]): Pick<RunningIdeInfo, "ide_id" | "windows"> {
  return {
    ide_id: ides.length === 1 ? ides[0]?.id : undefined,
    windows: kind === "vscode" ? ides.map(({ id, name, pid }) => ({ ide_id: id, name, pid })) : undefined,
  };
}

export function notAttached(ideId: string): PortholeError {
  const cause = `No running IDE is attached as ${JSON.stringify(ideId)}. It may have ended, or been detached.`;
  return new PortholeError("not_found", cause, { hint: "See ide_list_running, and ide_attach." });
}
