import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Caller } from "../../kernel/caller";
import { PortholeError, troubleIn } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import type { Processes, Starter } from "../processes/plugin";
import { Changes } from "./changes";
import { folderOf, type ServiceDefinition, type StackFormat, type StackSource } from "./definition";
import { named, select, type Selection } from "./graph";
import type { LoadedStack } from "./loading";
import type { ServiceRecord, StackRecord, StackStore, StoredStack } from "./records";
import { type ControlAction, type StackEvent, type StackInfo, stackResource } from "./schemas";
import { stackFor } from "./shown-info";
import { StackFile } from "./stack-file";
import { toStackInfo } from "./stack-info";
import { stopInOrder } from "./stop-order";
import { awaitsEndOf } from "./supervision/conditions";
import { Launcher, type StopReason } from "./supervision/launcher";
import type { ProbeKind } from "./supervision/probes";
import { isInCrashLoop } from "./supervision/restart-policy";
import { idleRecord, Service, type ServiceHost } from "./supervision/service";

export interface StackEnvironment {
  processes: Processes;
  store: StackStore;
  log: Logger;
  formats: () => StackFormat[];
  probeKinds: () => ProbeKind[];
  publish: (event: StackEvent) => void;
}

/** The services of one file, and the orders that can be given to them. */
export class Stack {
  readonly id: string;
  readonly record: StackRecord;
  readonly services = new Map<string, Service>();
  readonly file: StackFile;
  readonly changes = new Changes(() => void this.#publish());
  readonly #host: ServiceHost;
  #timesBroughtDown = 0;
  #closed = false;

  constructor(
    stored: StoredStack,
    private readonly environment: StackEnvironment,
  ) {
    const { store, log, probeKinds, formats, processes } = environment;
    ({ id: this.id, record: this.record } = stored);
    this.file = new StackFile(formats, () => this.record.source, this.changes.announce);
    this.#host = {
      launcher: new Launcher(processes, this, (name) =>
        [...this.services.values()].some(({ record }) => awaitsEndOf(name, record.definition.dependsOn)),
      ),
      log,
      probeKinds,
      find: (name) => this.services.get(name),
      save: async (record) => (this.#closed ? undefined : store.saveService(this.id, record)),
      onChange: this.changes.announce,
      onEnd: (service) => this.#onEnd(service),
    };
    for (const record of stored.services)
      this.services.set(record.definition.name, new Service(record, this.#host));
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
    this.record.source = source;
    const loaded = this.file.load();
    await this.#start(loaded, select(loaded, selection), starter);
  }

  /** Stops every service, and starts those that were not stopped or disabled. Jobs run again. A stack that is down starts. */
  async restart(source: StackSource, starter: Starter): Promise<void> {
    this.record.source = source;
    // Read once, and first, so that no edit can leave the stack stopped and unable to start.
    const loaded = this.file.load();
    const wanted = loaded.services.flatMap(({ name }) => {
      const state = this.services.get(name)?.record.state;
      return state && state !== "stopped" && state !== "disabled" ? name : [];
    });
    const chosen = select(loaded, { services: wanted });
    const isOverruled = this.watchForStop();
    await stopInOrder([...this.services.values()], { by: starter.name });
    if (!isOverruled()) await this.#start(loaded, chosen, starter);
  }

  /** The function tells whether a stop, a removal or a shutdown has come since, which is then the later order. */
  watchForStop(): () => boolean {
    const timesBefore = this.#timesBroughtDown;
    return () => this.#timesBroughtDown !== timesBefore || this.#closed;
  }

  async #start(loaded: LoadedStack, chosen: Set<string>, starter: Starter): Promise<void> {
    const isUp = this.#isUp();
    if (!isUp) {
      this.record.commandOutputs = {};
      this.#host.launcher.commandFailures.clear();
    }
    const saved = this.#adopt(loaded);

    for (const definition of loaded.services.filter(({ name }) => chosen.has(name))) {
      const service = this.services.get(definition.name);
      const isAsWanted =
        service?.record.wantedBy && (service.isActive || (isUp && service.record.state === "completed"));
      if (!isAsWanted || isStuckOnOld(service.record, definition)) service?.start(definition, starter);
    }
    await Promise.all([saved, this.#dropGone(starter)]);
  }

  /** Puts an edit in force, and touches only what it changed. */
  async apply(starter: Starter): Promise<void> {
    const loaded = this.file.load();
    const byDefault = this.#isUp() ? select(loaded, {}) : new Set();
    const toStop = loaded.services.flatMap((definition) => {
      const service = this.services.get(definition.name);
      const isNowDisabled = definition.disabled && !service?.record.definition.disabled;
      return service?.isActive && isNowDisabled ? { service, definition } : [];
    });
    const toStart = loaded.services.filter((definition) => {
      const record = this.services.get(definition.name)?.record;
      if (!record || record.state === "disabled") return byDefault.has(definition.name);
      if (definition.disabled && !record.definition.disabled) return false;
      const isWanted = record.wantedBy !== undefined && record.state !== "completed";
      return isWanted && !isDeepStrictEqual(definition, record.definition);
    });
    const saved = this.#adopt(loaded);
    for (const definition of toStart) this.services.get(definition.name)?.start(definition, starter);
    const stopped = stopInOrder(
      toStop.map(({ service }) => service),
      { by: starter.name },
    );
    await Promise.all([saved, stopped, this.#dropGone(starter)]);
    for (const { service, definition } of toStop) if (!service.isActive) service.redefine(definition);
  }

  async down(why: StopReason): Promise<void> {
    this.#timesBroughtDown += 1;
    await stopInOrder([...this.services.values()], why);
  }

  async control(name: string, action: ControlAction, starter: Starter): Promise<void> {
    if (action === "stop") {
      const definitions = [...this.services.values()].map(({ record }) => record.definition);
      const targets = named(definitions, name).flatMap(
        (definition) => this.services.get(definition.name) ?? [],
      );
      return stopInOrder(targets, { by: starter.name });
    }
    const loaded = this.file.load();
    const definitions = named(loaded.services, name);
    const saved = this.#adopt(loaded);
    for (const definition of definitions) {
      const service = this.services.get(definition.name);
      if (action === "restart" || !service?.isActive || !service.record.wantedBy)
        service?.start(definition, starter);
    }
    await saved;
  }

  async infoFor(caller: Caller): Promise<StackInfo> {
    return stackFor(caller, await this.info());
  }

  /** Only what has been stored is told, so that a crash cannot take it back. It is not masked for a caller. */
  async info(): Promise<StackInfo> {
    this.file.refresh();
    const info = toStackInfo(this, this.#host.launcher.commandFailures);
    await this.environment.store.flushed();
    return info;
  }

  close(): void {
    this.#closed = true;
    this.file.close();
    for (const service of this.services.values()) service.release();
  }

  /** Takes in the file's services, but for the changes to those that are active. */
  #adopt({ name, format, services }: LoadedStack): Promise<void> {
    const order = services.map((definition) => definition.name);
    Object.assign(this.record, { format, order, name: name ?? basename(folderOf(this.record.source.file)) });
    const writes = [this.save()];
    for (const definition of services) {
      const known = this.services.get(definition.name);
      if (known && !known.isActive) known.redefine(definition);
      if (known) continue;
      const record = idleRecord(definition);
      this.services.set(definition.name, new Service(record, this.#host));
      writes.push(this.#host.save(record));
    }
    return Promise.all(writes).then(() => {});
  }

  #isUp(): boolean {
    return [...this.services.values()].some((service) => service.isActive && service.record.wantedBy);
  }

  /** Stops and forgets the services that the file has lost. */
  async #dropGone({ name: by }: Starter): Promise<void> {
    const services = [...this.services.values()].filter(
      ({ record }) => !this.record.order.includes(record.definition.name),
    );
    await stopInOrder(services, { by });
    for (const { record, isActive } of services) {
      if (isActive || this.record.order.includes(record.definition.name)) continue;
      this.services.delete(record.definition.name);
      await this.environment.store.removeService(this.id, record.definition.name);
    }
    this.changes.announce();
  }

  #onEnd({ record: { state, definition } }: Service): void {
    if (!definition.stopsStackWhen.some((ending) => ending === state)) return;
    void this.down({
      by: `the stack, because ${definition.name} ${state === "skipped" ? "was skipped" : state}`,
    });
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

/** Such a service has nothing running to disturb, and its edit may be what mends it. */
function isStuckOnOld(record: ServiceRecord, inFile: ServiceDefinition): boolean {
  const isStuck = record.state === "waiting" || record.state === "restarting" || isInCrashLoop(record);
  return isStuck && !isDeepStrictEqual(record.definition, inFile);
}
