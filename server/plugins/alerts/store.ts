import { EventEmitter } from "node:events";
import type { Logger } from "../../kernel/logger";
import type { Database } from "../../store/database";
import { WriteQueue } from "../../store/write-queue";
import { Notes } from "./notes";
import type { Alert } from "./schemas";

const MAX_ALERTS = 1000;

/** Within a version, fields may only be added. */
export interface AlertRecord extends Alert {
  version: 1;
  sequence: number;
  /** By this server's clock, and later than `time` for what happened while it was down. */
  addedTime: number;
}

/** The log of alerts and the notes that go with it, all held in memory too. An alert is shown once it is stored. */
export class AlertStore extends EventEmitter<{ stored: [] }> {
  /** Oldest first. */
  alerts: readonly AlertRecord[] = [];
  /** Of the latest alert, stored or not. */
  lastSequence = 0;
  #unstored: AlertRecord[] = [];
  readonly #notesByKind = new Map<string, Map<string, unknown>>();
  readonly #changedNoteIds = new Set<string>();
  readonly #writes = new WriteQueue(() => this.#write());
  #isRefused = false;

  constructor(
    private readonly database: Database,
    private readonly log: Logger,
  ) {
    super();
    // Each receiver listens.
    this.setMaxListeners(0);
  }

  async load(): Promise<void> {
    const rows = await this.database.alert.findMany({ orderBy: { sequence: "asc" } });
    this.alerts = rows.map(({ record }) => JSON.parse(record) as AlertRecord);
    this.lastSequence = rows.at(-1)?.sequence ?? 0;
    for (const { id, record } of await this.database.alertNote.findMany()) {
      const [values, key] = this.#placeOf(id);
      values.set(key, (JSON.parse(record) as { value: unknown }).value);
    }
  }

  async close(): Promise<void> {
    await this.#writes.flush().catch(() => {});
    await this.#writes.close();
  }

  add(alert: Alert): void {
    this.lastSequence += 1;
    this.#unstored.push({ ...alert, version: 1, sequence: this.lastSequence, addedTime: Date.now() });
    if (this.#unstored.length > MAX_ALERTS) this.#unstored.shift();
    this.#writeSoon();
  }

  has(id: string): boolean {
    return [...this.alerts, ...this.#unstored].some((alert) => alert.id === id);
  }

  /** `kind` is one word. It is stored, so it and the form of its values cannot change. */
  notes<Value>(kind: string): Notes<Value> {
    const onChange = (key: string): void => {
      this.#changedNoteIds.add(`${kind} ${key}`);
      this.#writeSoon();
    };
    return new Notes(this.#valuesOf(kind) as Map<string, Value>, onChange, () => this.stored());
  }

  /** Resolves once all that has been added or noted is stored, and fails if the database refuses it. */
  stored(): Promise<void> {
    return this.#writes.flush();
  }

  #valuesOf(kind: string): Map<string, unknown> {
    const values = this.#notesByKind.get(kind) ?? new Map<string, unknown>();
    this.#notesByKind.set(kind, values);
    return values;
  }

  #placeOf(noteId: string): [values: Map<string, unknown>, key: string] {
    const space = noteId.indexOf(" ");
    return [this.#valuesOf(noteId.slice(0, space)), noteId.slice(space + 1)];
  }

  #writeSoon(): void {
    if (!this.#writes.isFlushDue) this.#writes.flush().catch(() => {});
  }

  async #write(): Promise<void> {
    const [added, noteIds] = [[...this.#unstored], [...this.#changedNoteIds]];
    if (added.length === 0 && noteIds.length === 0) return;
    this.#changedNoteIds.clear();
    const alerts = [...this.alerts, ...added].slice(-MAX_ALERTS);
    try {
      await this.database.$transaction([...this.#noteWrites(noteIds), ...this.#alertWrites(added, alerts)]);
    } catch (error) {
      if (!this.#isRefused) this.log.error({ err: error }, "Alerts wait until they can be stored");
      this.#isRefused = true;
      for (const id of noteIds) this.#changedNoteIds.add(id);
      this.#writes.flushLater();
      throw error;
    }
    this.#isRefused = false;
    this.alerts = alerts;
    this.#unstored = this.#unstored.filter((alert) => !added.includes(alert));
    if (added.length > 0) this.emit("stored");
  }

  #noteWrites(ids: string[]) {
    const data = ids.flatMap((id) => {
      const [values, key] = this.#placeOf(id);
      return values.has(key) ? { id, record: JSON.stringify({ version: 1, value: values.get(key) }) } : [];
    });
    const { alertNote } = this.database;
    return [alertNote.deleteMany({ where: { id: { in: ids } } }), alertNote.createMany({ data })];
  }

  #alertWrites(added: AlertRecord[], [oldestKept]: AlertRecord[]) {
    if (added.length === 0) return [];
    const data = added.map((alert) => ({ sequence: alert.sequence, record: JSON.stringify(alert) }));
    const { alert } = this.database;
    return [
      alert.createMany({ data }),
      alert.deleteMany({ where: { sequence: { lt: oldestKept?.sequence } } }),
    ];
  }
}
