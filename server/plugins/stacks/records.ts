/** What is stored of stacks, as JSON. Within a version, fields may only be added. */
import type { ProjectLabel } from "../../../shared/project-label";
import type { Database } from "../../store/database";
import { erasableJson } from "../../store/erasable";
import { WriteQueue } from "../../store/write-queue";
import type { Starter } from "../processes/plugin";
import type { ServiceDefinition, StackSource } from "./definition";
import type { PortClaim } from "./ports/choice";
import type { ServiceState } from "./schemas";

export interface StackRecord {
  version: 1;
  source: StackSource;
  format: string;
  name: string;
  /** The services' names, in the file's order. */
  order: string[];
  /** Which new services an edit starts: only those that others need, those of some namespaces, or by default all. */
  scope?: "named" | string[];
  /** The services that were last started by name. */
  lastNamed?: string[];
  /** The service whose end has brought the stack down, until the next order. */
  endedBy?: string;
  /** The output of each environment command since the stack came up, so that all services see the same. */
  commandOutputs: Record<string, string>;
  ports?: PortClaim[];
  /** As of its latest start, for when its folder has gone. */
  project?: ProjectLabel;
  /** The folder that then had its `.git`. */
  checkoutRoot?: string;
}

export interface ServiceRecord {
  version: 1;
  /** The one in force, which the file may since have changed. */
  definition: ServiceDefinition;
  /** Who wants it running. Nobody does once it has been stopped. */
  wantedBy?: Starter;
  state: ServiceState;
  reason?: string;
  /** Its latest run. It is stored before the launch, so that a crash in between cannot double the service. */
  runId?: string;
  /** Of its env_file, as its latest run read it. */
  envFilesDigest?: string;
  /** The command that its latest run had, if it has been edited since that ended. */
  commandThatRan?: string;
  /** The sockets that Docker or a daemon has opened for its latest run, on which no other service is then ready. */
  outsideSockets?: string[];
  /** Until its latest run is ready, the sockets that were open before it. A later server could not tell. */
  earlierSockets?: string[];
  /**
   * Until its launch, a dependency that has been stopped or has gone holds it back. A start that only replaces a run
   * does without such a dependency, as that run did.
   */
  startsAnew?: boolean;
  /** How far its latest start has got. */
  progress: "none" | "launched" | "ready";
  restarts: number;
  /** How many runs in a row have ended soon after their start. */
  quickEnds: number;
  /** Its latest run has failed its liveness probe as often as it may. False once that has passed, and absent before either. */
  unhealthy?: boolean;
  /** When its schedule next runs it, or it is next restarted. It is moved on in the write that orders that run. */
  nextTime?: number;
  /** It waits for the first time of its schedule. */
  standby?: boolean;
  /** Runs of its schedule that were still going when a later one began. */
  earlierRunIds?: string[];
  /** When its latest run was launched, if it watches files. */
  launchTime?: number;
  /** A checksum of the paths of its watched files at that time. */
  watchedNames?: number;
  /** The watched file for which it was last started. */
  changedFile?: string;
  /** For `restart.shortRuns` and `restart.backoff`, as of its latest restart. */
  streak?: { shortRuns: number; delaySeconds: number };
  /** Present from a daemon's launch until its shutdown. */
  daemon?: { bootId: string; hasChildren: boolean };
}

export interface StoredStack {
  id: string;
  record: StackRecord;
  services: ServiceRecord[];
}

/** Writes happen in the order they were asked for. */
export class StackStore {
  readonly #writes = new WriteQueue();

  constructor(private readonly database: Database) {}

  async load(): Promise<StoredStack[]> {
    const rows = await this.database.stack.findMany({ include: { services: true } });
    return rows.map(({ id, record, services }) => ({
      id,
      record: JSON.parse(record) as StackRecord,
      services: services.map((service) => JSON.parse(service.record) as ServiceRecord),
    }));
  }

  saveStack(id: string, stack: StackRecord): Promise<void> {
    const record = erasableJson(stack);
    const create = { id, file: stack.source.file, record };
    return this.#writes.add(() =>
      this.database.stack.upsert({ where: { id }, create, update: { record }, select: { id: true } }),
    );
  }

  saveService(stackId: string, service: ServiceRecord): Promise<void> {
    const [key, record] = [{ stackId, name: service.definition.name }, erasableJson(service)];
    return this.#writes.add(() =>
      this.database.service.upsert({
        where: { stackId_name: key },
        create: { ...key, record },
        update: { record },
        select: { name: true },
      }),
    );
  }

  async removeService(stackId: string, name: string): Promise<void> {
    await this.#writes.add(() => this.database.service.deleteMany({ where: { stackId, name } }));
    this.database.eraseDeleted();
  }

  async removeStack(id: string): Promise<void> {
    const { service, stack } = this.database;
    await this.#writes.add(() =>
      this.database.$transaction([
        service.deleteMany({ where: { stackId: id } }),
        stack.deleteMany({ where: { id } }),
      ]),
    );
    this.database.eraseDeleted();
  }

  flushed(): Promise<void> {
    return this.#writes.drained();
  }
}
