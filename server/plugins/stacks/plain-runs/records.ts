import type { Database } from "../../../store/database";
import { erasableJson } from "../../../store/erasable";
import { WriteQueue } from "../../../store/write-queue";
import type { LaunchRequest } from "../../processes/plugin";
import type { ServiceRecord } from "../records";

/** A plain run that has a restart policy or watched paths. It is stored as JSON, so fields may only be added. */
export interface PlainRunRecord {
  version: 1;
  /** Its working directory is absolute. */
  request: LaunchRequest;
  project: string;
  /** The credential that gave the command. */
  authorId: string;
  service: ServiceRecord;
}

/** Writes happen in the order they were asked for. */
export class PlainRunStore {
  readonly #writes = new WriteQueue();

  constructor(private readonly database: Database) {}

  async load(): Promise<[string, PlainRunRecord][]> {
    const rows = await this.database.supervisedRun.findMany();
    return rows.map(({ id, record }) => [id, JSON.parse(record) as PlainRunRecord]);
  }

  save(id: string, run: PlainRunRecord): Promise<void> {
    const record = erasableJson(run);
    const row = { where: { id }, create: { id, record }, update: { record }, select: { id: true } };
    return this.#writes.add(() => this.database.supervisedRun.upsert(row));
  }

  async remove(id: string): Promise<void> {
    await this.#writes.add(() => this.database.supervisedRun.deleteMany({ where: { id } }));
    this.database.eraseDeleted();
  }

  flushed(): Promise<void> {
    return this.#writes.drained();
  }
}
