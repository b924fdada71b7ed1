import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ProjectLabel } from "../../../shared/project-label";
import type { Caller } from "../../kernel/caller";
import { PortholeError, troubleIn } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import { checkoutOf } from "../../system/checkout";
import { projectLabelOf } from "../../system/project";
import type { Processes, Starter } from "../processes/plugin";
import { Changes } from "./changes";
import { composeClashes } from "./compose-clashes";
import { folderOf, type ServiceDefinition, type StackFormat, type StackSource } from "./definition";
import { type Edit, editOf, isWanted, starts } from "./edit";
import { named, select, type Selection } from "./graph";
import type { LoadedStack } from "./loading";
import { adviceOnTaken } from "./ports/info";
import type { PortLedger } from "./ports/ledger";
import type { StackRecord, StackStore, StoredStack } from "./records";
import { type ControlAction, type StackEvent, type StackInfo, stackResource } from "./schemas";
import { stackFor } from "./shown-info";
import { StackFile } from "./stack-file";
import { toStackInfo } from "./stack-info";
import { isStackUp, stepsOfControl, stepsOfRestart, stepsOfUp, widened } from "./steps";
import { stopInOrder } from "./stop-order";
import { awaitsEndOf } from "./supervision/conditions";
import { Launcher, type StopReason } from "./supervision/launcher";
import type { Neighbours } from "./supervision/port-holders";
import type { ProbeKind } from "./supervision/probes";
import { idleRecord, isUnderWay } from "./supervision/record-states";
import { Service, type ServiceHost, type StartManner } from "./supervision/service";

export interface StackEnvironment {
  processes: Processes;
  store: StackStore;
  log: Logger;
  formats: () => StackFormat[];
  probeKinds: () => ProbeKind[];
  neighbours: Neighbours;
  ports: PortLedger;
  stacks: () => Stack[];
  publish: (event: StackEvent) => void;
}

/** The services of one file, and the orders that can be given to them. */
export class Stack {
  readonly id: string;
  readonly record: StackRecord;
  readonly services = new Map<string, Service>();
  readonly file: StackFile;
  readonly changes = new Changes(() => void this.#publish());
  readonly #host: ServiceHost & { launcher: Launcher };
  #timesBroughtDown = 0;
  #restart?: Promise<void>;
  #closed = false;

  constructor(
    stored: StoredStack,
    private readonly environment: StackEnvironment,
  ) {
    const { store, log, probeKinds, formats, processes, neighbours, ports } = environment;
    ({ id: this.id, record: this.record } = stored);
    this.file = new StackFile(
      formats,
      () => this.record.source,
      this.changes.announce,
      () => ports.preview(this.record.source.file),
    );
    this.#host = {
      launcher: new Launcher(processes, this, (name) =>
        [...this.services.values()].some(({ record }) => awaitsEndOf(name, record.definition.dependsOn)),
      ),
      log,
      probeKinds,
      neighbours,
      processes,
      find: (name) => this.services.get(name),
      all: () => this.services.values(),
      save: async (record) => (this.#closed ? undefined : store.saveService(this.id, record)),
      onChange: this.changes.announce,
      adviceOnFailure: () => adviceOnTaken(ports.takenFrom(this)),
      onEnd: (service) => this.#onEnd(service),
    };
    for (const record of stored.services)
      this.services.set(record.definition.name, new Service(record, this.#host));
  }

  get isRestarting(): boolean {
    return this.#restart !== undefined;
  }

  get folder(): string {
    return folderOf(this.record.source.file);
  }

  /** A tool that still runs may make a deleted worktree's folder again, for its cache. */
  get isFolderGone(): boolean {
    const { source, checkoutRoot } = this.record;
    if (existsSync(source.file)) return false;
    return (
      !existsSync(this.folder) || (checkoutRoot !== undefined && !existsSync(join(checkoutRoot, ".git")))
    );
  }

  get project(): ProjectLabel {
    return this.isFolderGone ? { ...this.record.project } : projectLabelOf(this.folder);
  }

  /** Refuses an order that would have to read its files. */
  requireFolder(): void {
    if (!this.isFolderGone) return;
    const cause = `The stack's folder ${this.folder} has gone.`;
    throw new PortholeError("not_found", cause, {
      hint: "Clear the stack with `porthole down --gone` or stack_remove.",
      forPeople: `${cause} Remove the stack, or put the folder back.`,
    });
  }

  save(): Promise<void> {
    return this.environment.store.saveStack(this.id, this.record);
  }

  resume(): void {
    const active = [...this.services.values()].filter((service) => service.isActive);
    for (const service of active) if (service.record.wantedBy) service.resume();
    void stopInOrder(
      active.filter(({ record }) => !record.wantedBy),
      {},
    );
    this.file.refresh();
  }

  /** Fails if the database has refused the present state of a service. */
  async stored(): Promise<void> {
    await Promise.all(Array.from(this.services.values(), (service) => service.saved));
  }

  /** Carries out a caller's order if the database takes writes, and resolves once the outcome is stored. */
  async order(carryOut: () => Promise<void>): Promise<void> {
    await this.save();
    try {
      await carryOut();
      await this.stored();
    } catch (error) {
      const trouble = troubleIn(error);
      if (!trouble || error instanceof PortholeError) throw error;
      const message = `The order was carried out but not stored, so a restart of the server would undo it. Give it again. ${trouble}`;
      throw new PortholeError("unavailable", message, { cause: error });
    }
  }

  /** Starts what is chosen and not running. A job that has completed runs again only if all else has ended. */
  async up(source: StackSource, selection: Selection, starter: Starter): Promise<void> {
    const loaded = this.#load(source);
    const steps = this.stepsOfUp(loaded, selection);
    this.record.scope = widened(this.record.scope, selection);
    if (!isStackUp(this.services)) this.#forgetCommandOutputs();
    this.record.lastNamed = selection.services;
    // What lies outside the chosen namespaces is no dependency.
    const carriesOn = Boolean(selection.namespaces?.length);
    await this.#carryOut(loaded, steps, starter, () => ({ carriesOn }));
  }

  stepsOfUp(loaded: LoadedStack, selection: Selection): Edit {
    return stepsOfUp(this.#editOf(loaded), select(loaded, selection), this.services);
  }

  stepsOfControl(loaded: LoadedStack, name: string, action: "start" | "restart"): Edit {
    return stepsOfControl(this.#editOf(loaded), loaded, this.services, { name, action });
  }

  /** Stops every service, and starts again those that were asked for. Jobs run again. A stack that is down starts. */
  async restart(source: StackSource, starter: Starter): Promise<void> {
    // A restart that is under way has forgotten what was asked for, and will start the same.
    if (this.#restart) return this.#restart;
    if (!isWanted(this.services)) return this.up(source, {}, starter);
    // Read once, and first, so that no edit can leave the stack stopped and unable to start.
    const loaded = this.#load(source);
    const { steps, held } = stepsOfRestart(this.#editOf(loaded), loaded, this.services, this.record);
    const stopping = [...this.services].flatMap(([name, service]) => (held.has(name) ? [] : service));
    const running = new Set(
      stopping.flatMap(({ record }) => (isUnderWay(record) ? record.definition.name : [])),
    );
    const isOverruled = this.watchForStop();
    this.#restart = stopInOrder(stopping, { by: starter.name }).then(() => {
      this.#restart = undefined;
      if (isOverruled()) return this.changes.announce();
      this.#forgetCommandOutputs();
      return this.#carryOut(this.#withFreePorts(loaded), steps, starter, ({ name }) => ({
        carriesOn: running.has(name),
      }));
    });
    return this.#restart;
  }

  /** The function tells whether a stop, a removal or a shutdown has come since, which is then the later order. */
  watchForStop(): () => boolean {
    const timesBefore = this.#timesBroughtDown;
    return () => this.#timesBroughtDown !== timesBefore || this.#closed;
  }

  /** Puts an edit in force, and touches only what it changed. */
  async apply(starter: Starter): Promise<void> {
    const loaded = this.#load();
    await this.#carryOut(loaded, this.#editOf(loaded), starter);
  }

  async down(why: StopReason, endedBy?: string): Promise<void> {
    this.#timesBroughtDown += 1;
    const stopped = stopInOrder([...this.services.values()], why);
    if (this.record.endedBy !== endedBy || this.record.scope !== "named") {
      Object.assign(this.record, { endedBy, scope: "named" });
      this.changes.announce();
      // A stop must go through even while the database refuses writes.
      this.save().catch((error: unknown) =>
        this.environment.log.error({ err: error }, "Could not store why a stack has stopped"),
      );
    }
    await stopped;
  }

  /** Acts on one service, and leaves the rest of an edit pending. */
  async control(name: string, action: ControlAction, starter: Starter): Promise<void> {
    if (action === "stop") {
      const definitions = [...this.services.values()].map(({ record }) => record.definition);
      const targets = named(definitions, name).flatMap(
        (definition) => this.services.get(definition.name) ?? [],
      );
      return stopInOrder(targets, { by: starter.name });
    }
    const loaded = this.#load();
    const steps = this.stepsOfControl(loaded, name, action);
    const targets = named(loaded.services, name);
    this.record.lastNamed = [name];
    await this.#carryOut(loaded, steps, starter, (one) => ({ atOnce: targets.includes(one) }));
  }

  async infoFor(caller: Caller): Promise<StackInfo> {
    return stackFor(caller, await this.info());
  }

  /** Only what has been stored is told, so that a crash cannot take it back. It is not masked for a caller. */
  async info(): Promise<StackInfo> {
    this.file.refresh();
    const clashes = composeClashes(this, this.environment.stacks());
    const info = toStackInfo(this, this.#host.launcher.commandFailures, clashes);
    await this.environment.store.flushed();
    return info;
  }

  close(): void {
    this.#closed = true;
    this.file.close();
    for (const service of this.services.values()) service.release();
  }

  /** Its ports are chosen and taken with no wait in between, so stacks that start together never share one. */
  #load(source = this.record.source): LoadedStack {
    this.requireFolder();
    this.record.source = source;
    const choice = this.environment.ports.forStartOf(this);
    const loaded = this.file.load(choice);
    this.record.ports = choice.toKeep();
    return loaded;
  }

  /** Only once its services have stopped can it be seen that a stranger has one of its ports. */
  #withFreePorts(loaded: LoadedStack): LoadedStack {
    if (loaded.ports.length === 0) return loaded;
    const numbersOf = ({ ports }: LoadedStack): number[] => ports.map(({ port }) => port);
    try {
      const again = this.#load();
      return isDeepStrictEqual(numbersOf(again), numbersOf(loaded)) ? loaded : again;
    } catch {
      // The file has been broken meanwhile, which the status says.
      return loaded;
    }
  }

  #editOf(loaded: LoadedStack): Edit {
    return editOf(loaded, this.services, this.record);
  }

  #forgetCommandOutputs(): void {
    this.record.commandOutputs = {};
    this.#host.launcher.commandFailures.clear();
  }

  /** Every step is begun before the first wait, so that no other order comes between them. */
  async #carryOut(
    loaded: LoadedStack,
    steps: Edit,
    starter: Starter,
    mannerOf?: (definition: ServiceDefinition) => StartManner,
  ): Promise<void> {
    const { name, format, overrides, slots, services: definitions } = loaded;
    const source = { ...this.record.source, overrides, slots };
    const order = definitions.map((definition) => definition.name);
    const checkout = checkoutOf(this.folder);
    // A worktree's own folder has any name, and its branch already tells it from the others.
    const usualName = checkout?.root === this.folder ? checkout.name : basename(this.folder);
    Object.assign(this.record, {
      source,
      format,
      order,
      name: name ?? usualName,
      checkoutRoot: checkout?.root,
    });
    this.record.project = projectLabelOf(this.folder);
    if ([...steps.values()].some(starts)) this.record.endedBy = undefined;
    const writes = [this.save()];

    const leaving = [...steps].flatMap(([one, action]) =>
      action === "stop" || action === "remove" ? (this.services.get(one) ?? []) : [],
    );
    // What leaves goes first, since what replaces it may need its port.
    const left = stopInOrder(leaving, { by: starter.name });
    for (const definition of definitions) {
      const action = steps.get(definition.name);
      if (!action || action === "stop") continue;
      const known = this.services.get(definition.name);
      const service = known ?? new Service(idleRecord(definition), this.#host);
      this.services.set(definition.name, service);
      if (!known) writes.push(this.#host.save(service.record));
      if (starts(action)) service.start(definition, starter, { after: left, ...mannerOf?.(definition) });
      else if (!service.isActive) service.redefine(definition);
    }
    await Promise.all([...writes, left]);
    await this.#finishLeaving(leaving, definitions);
  }

  /** Someone may have started a service again while it was stopping, and it then stays. */
  async #finishLeaving(leaving: Service[], definitions: ServiceDefinition[]): Promise<void> {
    for (const service of leaving) {
      if (service.isActive) continue;
      const { name } = service.record.definition;
      const definition = definitions.find((one) => one.name === name);
      if (definition) service.redefine(definition);
      if (this.record.order.includes(name)) continue;
      service.release();
      this.services.delete(name);
      await this.environment.store.removeService(this.id, name);
    }
    this.changes.announce();
  }

  #onEnd({ record: { state, definition } }: Service): void {
    if (!definition.stopsStackWhen.some((ending) => ending === state)) return;
    const by = `the stack, because ${definition.name} ${state === "skipped" ? "was skipped" : state}`;
    void this.down({ by }, definition.name);
  }

  async #publish(): Promise<void> {
    if (this.#closed) return;
    const data = await this.info();
    if (this.#closed) return;
    this.environment.publish({
      type: "stack.changed",
      resource: stackResource(this.id),
      audience: { role: "viewer" },
      data,
      dataFor: (caller) => stackFor(caller, data),
    });
  }
}
