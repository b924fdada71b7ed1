import { setTimeout as delay } from "node:timers/promises";
import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import { HAS_PROC, type ProcessIdentity, processTable } from "../../system/process-table";
import { approvalsPlugin } from "../approvals/plugin";
import { type OwnedProcess, type Processes, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import {
  type AttachedIde,
  type Attachment,
  type IdeFamily,
  ideFamiliesPoint,
  type RunningIde,
} from "./family";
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
  /** The credentials that have attached to an IDE, or were given leave to use it. */
  readonly #admitted = new WeakMap<AttachedIde, Set<string>>();
  readonly #processes: Processes;

  constructor(private readonly context: PluginContext<Services>) {
    this.#processes = context.use(processesPlugin);
  }

  async list(): Promise<RunningIdeInfo[]> {
    const attached = this.#attached();
    const rows = (await this.#find(() => true)).map(({ ide: { start, ...ide }, processId }) => {
      const ide_id = attached.find((one) => one.pid === ide.pid && one.start === start)?.id;
      return { ...ide, attached: ide_id !== undefined, ide_id, process_id: processId };
    });
    return rows.toSorted((a, b) => Number(a.kind === "jvm") - Number(b.kind === "jvm") || a.pid - b.pid);
  }

  find(ideId: string): AttachedIde | undefined {
    return this.#attached().find(({ id }) => id === ideId);
  }

  get(ideId: string): AttachedIde {
    const ide = this.find(ideId);
    if (ide) return ide;
    throw notAttached(ideId);
  }

  async attach(target: number | string, call: CallContext): Promise<Attachment> {
    const { ide, family } = await (typeof target === "number"
      ? this.#withPid(target)
      : this.#inRun(target, call));
    const known = family.attached().find(({ pid, start }) => pid === ide.pid && start === ide.start);
    await (known ? this.admit(known.id, call) : this.#requireLeave(ide, call));
    const attachment = await family.attach(ide);
    this.#remember(attachment.ide, call);
    return attachment;
  }

  /** Whatever reads an IDE's screen or editors, or acts in it, passes here first. */
  async admit(ideId: string, call: CallContext): Promise<void> {
    const ide = this.get(ideId);
    if (this.isAdmitted(ide, call)) return;
    await this.#requireLeave(ide, call);
    this.#remember(ide, call);
  }

  /** Whether `admit` would pass without asking anyone. */
  isAdmitted(ide: AttachedIde, call: CallContext): boolean {
    return this.#admitted.get(ide)?.has(call.caller.credential_id) || !this.#needsLeave(ide, call);
  }

  #needsLeave({ pid }: ProcessIdentity, { caller }: CallContext): boolean {
    if (caller.kind !== "agent") return false;
    return (
      this.#processes.census.processes().get(pid)?.run?.state.label.credentialId !== caller.credential_id
    );
  }

  #remember(ide: AttachedIde, { caller }: CallContext): void {
    this.#admitted.set(ide, (this.#admitted.get(ide) ?? new Set<string>()).add(caller.credential_id));
  }

  async #requireLeave(ide: ProcessIdentity & { name: string }, call: CallContext): Promise<void> {
    if (!this.#needsLeave(ide, call)) return;
    const request = {
      tool: "ide_attach",
      title: `${call.caller.name} wants to attach to ${ide.name} (pid ${ide.pid})`,
      content: [
        {
          kind: "text" as const,
          label: "It could then",
          text: "See its windows, editors and logged errors, and click and type in it.",
        },
      ],
    };
    await this.context.use(approvalsPlugin).require(request, call);
  }

  async #withPid(pid: number): Promise<Found> {
    if (!HAS_PROC) throw new PortholeError("unavailable", "Porthole can attach only on Linux.");
    const deadline = performance.now() + LOAD_WAIT_MS;
    while (processTable.find(pid)) {
      const [found] = await this.#find((entry) => entry.pid === pid);
      if (found) return found;
      if (performance.now() > deadline) {
        const cause = `The process ${pid} is not a JVM of the server's account, so it was left alone.`;
        throw new PortholeError("invalid_input", `${cause} ide_list_running lists what can be attached to.`);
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
        throw new PortholeError("invalid_input", `The process ${run.id} runs no JVM, so it was left alone.`);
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
    for (const family of this.context.extensionsOf(ideFamiliesPoint)) {
      for (const ide of await family.recognise(wanted))
        found.push({ ide, family, processId: processes.get(ide.pid)?.run?.id });
    }
    return found;
  }

  #attached(): AttachedIde[] {
    return this.context.extensionsOf(ideFamiliesPoint).flatMap((family) => family.attached());
  }
}

export function notAttached(ideId: string): PortholeError {
  const cause = `No running IDE is attached as ${JSON.stringify(ideId)}. It may have ended, or been detached.`;
  return new PortholeError("not_found", `${cause} See ide_list_running, and ide_attach.`);
}
