import pLimit from "p-limit";
import { hashOf } from "../../access/credentials";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { Logger } from "../../kernel/logger";
import type { Database } from "../../store/database";
import { describeHolder, type HeldPort, type Processes, type TrackedRun } from "../processes/plugin";
import type { StacksApi } from "../stacks/plugin";
import { type Listeners, programOf } from "./listeners";
import { distinguished, nameFor, nameForAdded } from "./names";
import { mainPortOf } from "./port-choice";
import { Preview, type PreviewParts } from "./preview";
import { loadRecords, type PreviewRecord, saveRecord } from "./records";

const MAX_PREVIEWS = 1000;

/** The previews that are open, each kept on the latest run of its service. */
export class Previews {
  readonly #byName = new Map<string, Preview>();
  /** Two calls for one port must give one preview, and a closed one must not be stored again. */
  readonly #inTurn = pLimit(1);
  readonly #parts: PreviewParts;

  constructor(
    private readonly database: Database,
    private readonly processes: Processes,
    private readonly stacks: StacksApi,
    private readonly listeners: Listeners,
    private readonly onChange: (preview: Preview) => void,
    log: Logger,
  ) {
    const save = (preview: Preview): void => {
      this.#inTurn(async () => {
        if (!preview.closed.aborted) await saveRecord(database, preview.id, preview.record);
      }).catch((error: unknown) => log.warn({ err: error }, "A preview's change was not stored"));
    };
    this.#parts = { processes, listeners, save };
  }

  async load(): Promise<void> {
    for (const [id, record] of await loadRecords(this.database))
      this.#byName.set(record.name, new Preview(id, record, this.#parts));
    await this.#catchUp();
  }

  all(): Preview[] {
    return [...this.#byName.values()];
  }

  named(name: string): Preview | undefined {
    return this.#byName.get(name);
  }

  find(id: string): Preview | undefined {
    return this.all().find((preview) => preview.id === id);
  }

  get(id: string): Preview {
    const preview = this.find(id);
    if (preview) return preview;
    throw new PortholeError("not_found", "There is no such preview. It may have been closed.", {
      hint: "See preview_list.",
    });
  }

  /** Those that follow this run, or the run that has replaced it. */
  of(run: TrackedRun): Preview[] {
    const lineage = lineageOf(run);
    return this.all().filter(
      ({ record }) => record.run?.id === run.id || (run.state.end && record.run?.lineage === lineage),
    );
  }

  ofStack(id: string): Preview[] {
    return this.all().filter(({ record }) => record.run?.managedBy?.id === id);
  }

  /** The preview of a run's port, which is made if there is none. Without `port`, that of its main one. */
  open(named: TrackedRun, port: number | undefined): Promise<Preview> {
    return this.#inTurn(async () => {
      const [sibling] = this.of(named);
      const latestId = (await this.processes.successorsOf(named)).latest ?? sibling?.record.run?.id;
      const run = (await this.processes.find(latestId)) ?? named;
      await this.onRunChange(run.id);

      const all = await this.listeners.all(port);
      const held = all
        .filter((socket) => this.listeners.runIdOf(socket) === run.id)
        .map((socket) => socket.port);
      const main = mainPortOf(run, held);
      const wanted = port ?? main ?? held[0];
      const existing = this.of(run);
      for (const preview of existing) preview.choose(all, run, wanted === main ? main : undefined);
      const found = existing.find(({ record }) => wanted === undefined || record.port === wanted);
      if (found) return found;

      if (wanted === undefined || !held.includes(wanted)) refuseUnlessComing(run, wanted, held, all);
      const followed = { id: run.id, lineage: lineageOf(run), managedBy: run.state.label.managedBy };
      const sidePort = held.length > 0 && wanted !== main ? wanted : undefined;
      const stackName = this.stacks.serviceOf(followed.managedBy)?.stackName;
      const name = this.#free(nameFor(run, stackName, sidePort), followed.lineage);
      const preview = await this.#add({ version: 1, name, port: wanted, run: followed });
      preview.choose(all, run);
      return preview;
    });
  }

  /** Makes a port reachable that no run holds, for as long as the program that has it now does. */
  add(port: number): Promise<Preview> {
    return this.#inTurn(async () => {
      const socket = (await this.listeners.all(port)).find((one) => one.port === port);
      if (!socket) throw new PortholeError("not_found", `Nothing listens on port ${port}.`);
      const record: PreviewRecord = {
        version: 1,
        name: nameForAdded(port),
        port,
        program: programOf(socket),
      };
      const known = this.named(record.name);
      if (known && known.record.program === record.program) return known;
      // Its guests were invited to another program.
      if (known) await this.#remove(known);
      return this.#add(record);
    });
  }

  close(preview: Preview): Promise<void> {
    return this.#inTurn(() => this.#remove(preview));
  }

  /** A run takes over the previews of one like it that had ended before it started. */
  async onRunChange(id: string): Promise<void> {
    const run = this.#byName.size > 0 ? await this.processes.find(id) : undefined;
    if (!run) return;
    const lineage = lineageOf(run);
    for (const preview of this.all().filter(({ record }) => record.run?.lineage === lineage)) {
      const last = await preview.run();
      if (last?.id === run.id) preview.lookAgain();
      else if (replaces(run, last)) preview.follow(run);
    }
  }

  /** A service's preview waits for the service's next run. Any other has nothing left to follow. */
  async onRunRemoved(id: string): Promise<void> {
    for (const preview of this.all()) {
      const { run } = preview.record;
      if (run?.id === id && !this.stacks.serviceOf(run.managedBy)) await this.close(preview);
    }
  }

  /** Ends the open connections, and keeps the previews for the next start. */
  async release(): Promise<void> {
    await this.#inTurn(() => {});
    for (const preview of this.all()) preview.close();
  }

  async #catchUp(): Promise<void> {
    for (const run of this.processes.alive()) await this.onRunChange(run.id);
  }

  async #add(record: PreviewRecord): Promise<Preview> {
    if (this.#byName.size >= MAX_PREVIEWS)
      throw new PortholeError("too_large", `${MAX_PREVIEWS} previews are open. Close some first.`, {
        hint: "preview_close does that.",
      });
    const preview = new Preview(newId(), record, this.#parts);
    await saveRecord(this.database, preview.id, record);
    this.#byName.set(record.name, preview);
    // The run may have been replaced meanwhile.
    await this.#catchUp();
    this.onChange(preview);
    return preview;
  }

  async #remove(preview: Preview): Promise<void> {
    if (preview.closed.aborted) return;
    await this.database.preview.delete({ where: { id: preview.id } });
    this.#byName.delete(preview.record.name);
    preview.close();
    this.onChange(preview);
  }

  #free(wanted: string, lineage: string): string {
    let name = wanted;
    for (let attempt = 0; this.#byName.has(name); attempt += 1)
      name = distinguished(wanted, lineage + attempt);
    return name;
  }
}

function lineageOf({ info, state: { label } }: TrackedRun): string {
  const { managedBy, project, name = [info.working_directory, info.command] } = label;
  const traits = managedBy?.type === "stack" ? [managedBy.id, managedBy.part] : [project, name];
  return hashOf(JSON.stringify(traits));
}

function replaces({ state }: TrackedRun, last: TrackedRun | undefined): boolean {
  return (
    !last || (state.startTime >= (last.state.end?.time ?? Infinity) && state.startTime > last.state.startTime)
  );
}

/** A preview may be opened ahead of its port, while the run has none and may yet open one. */
function refuseUnlessComing(
  run: TrackedRun,
  port: number | undefined,
  held: number[],
  all: HeldPort[],
): void {
  const taken = all.find((socket) => socket.port === port);
  const hint = "An admin can add any other port, by leaving process_id out.";
  if (taken) {
    const holder = describeHolder(taken.holder);
    throw new PortholeError("forbidden", `Port ${port} is not this run's. It is held by ${holder}.`, {
      hint,
    });
  }
  if (held.length > 0) {
    const ports = [...new Set(held)].join(", ");
    throw new PortholeError("not_found", `The run does not listen on port ${port}. It listens on ${ports}.`);
  }
  if (run.state.end && !run.state.label.managedBy)
    throw new PortholeError("conflict", "The run has ended, so it has no port. Restart it first.");
}
