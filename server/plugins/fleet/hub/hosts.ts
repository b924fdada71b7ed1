import { EventEmitter, once } from "node:events";
import { PortholeError } from "../../../kernel/errors";
import type { Logger } from "../../../kernel/logger";
import type { Database } from "../../../store/database";
import { WriteQueue } from "../../../store/write-queue";
import { OFFLINE_MS, PATIENCE_MS } from "../protocol";
import { type HostInfo, type HostReport, hostReport } from "../schemas";
import type { Line } from "./line";

const SAVE_MS = 5 * 60 * 1000;

export interface Host {
  name: string;
  online: boolean;
  lastSeenTime: number;
  /** By the steady clock, which the time of day may not be. */
  heardAt: number;
  savedAt: number;
  report?: HostReport;
  problem?: string;
  /** Kept for a while after it goes offline, in case it comes back. */
  line?: Line;
}

/** The boxes that have joined, and which of them are there now. They are remembered across restarts. */
export class Hosts extends EventEmitter<{ change: []; approvals: [] }> {
  readonly #hosts = new Map<string, Host>();
  readonly #unsaved = new Set<Host>();
  readonly #writes = new WriteQueue(() => this.#write());

  constructor(
    private readonly database: Database,
    private readonly log: Logger,
  ) {
    super();
    // Each call that waits for a box listens.
    this.setMaxListeners(0);
  }

  async load(): Promise<void> {
    for (const { name, lastSeen, report } of await this.database.host.findMany()) {
      const stored = {
        lastSeenTime: Number(lastSeen),
        report: hostReport.safeParse(JSON.parse(report)).data,
      };
      this.#hosts.set(name, { name, online: false, heardAt: -Infinity, savedAt: -Infinity, ...stored });
    }
  }

  get size(): number {
    return this.#hosts.size;
  }

  all(): Host[] {
    return [...this.#hosts.values()];
  }

  find(name: string): Host | undefined {
    return this.#hosts.get(name);
  }

  list(): HostInfo[] {
    return this.all()
      .toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
      .map(({ name, online, lastSeenTime, problem, report }) => ({
        name,
        online,
        local: false,
        last_seen_time: lastSeenTime,
        problem,
        report,
      }));
  }

  /** Resolves when the box is online, or after `waitMs`. */
  async waitFor(name: string, waitMs: number): Promise<void> {
    const signal = AbortSignal.timeout(Math.ceil(waitMs));
    while (!this.find(name)?.online && !signal.aborted)
      await once(this, "change", { signal }).catch(() => {});
  }

  hear(line: Line, report: HostReport): void {
    const { name } = line;
    const host = this.find(name) ?? { name, online: false, lastSeenTime: 0, heardAt: 0, savedAt: -Infinity };
    const isNew = !host.online || host.line !== line;
    const hasOtherRequests =
      host.report?.waiting_approvals !== report.waiting_approvals ||
      host.report.approvals_changed_time !== report.approvals_changed_time;
    if (host.line !== line) host.line?.cut("has restarted");
    Object.assign(host, { line, report, online: true, lastSeenTime: Date.now(), heardAt: performance.now() });
    this.#hosts.set(name, host);
    if (isNew) host.problem = undefined;
    if (isNew) this.#changed(host);
    else if (host.heardAt - host.savedAt > SAVE_MS) this.#unsaved.add(host);
    if (hasOtherRequests) this.emit("approvals");
  }

  setProblem(name: string, problem: string): void {
    const host = this.find(name) ?? { name, online: false, lastSeenTime: Date.now(), heardAt: 0, savedAt: 0 };
    this.#hosts.set(name, Object.assign(host, { problem }));
    this.#changed(host);
  }

  leave(host: Host): void {
    host.line?.cut("has stopped");
    Object.assign(host, { line: undefined, online: false, lastSeenTime: Date.now() });
    this.#changed(host);
  }

  noticeSilence(): void {
    for (const host of this.#hosts.values()) {
      const silentMs = performance.now() - host.heardAt;
      if (host.line && silentMs > PATIENCE_MS) {
        host.line.cut("is offline");
        host.line = undefined;
      }
      if (host.online && silentMs > OFFLINE_MS) {
        host.line?.cut("went offline", { unansweredOnly: true });
        host.online = false;
        this.#changed(host);
      }
    }
  }

  async forget(name: string): Promise<void> {
    const host = this.find(name);
    if (!host) throw unknownHost(name);
    if (host.online) throw new PortholeError("conflict", `The box ${name} is online. Stop it first.`);
    await this.#writes.add(async () => {
      await this.database.host.deleteMany({ where: { name } });
      // It has come back meanwhile.
      if (host.online) return void this.#unsaved.add(host);
      host.line?.cut("was forgotten");
      this.#hosts.delete(name);
      this.#unsaved.delete(host);
    });
    this.emit("change");
  }

  /** With `all`, also the boxes of which only the time and figures have changed. */
  save({ all = false } = {}): Promise<void> {
    if (all) for (const host of this.#hosts.values()) if (host.online) this.#unsaved.add(host);
    return this.#writes.flush();
  }

  async #write(): Promise<void> {
    const hosts = [...this.#unsaved];
    if (hosts.length === 0) return;
    this.#unsaved.clear();
    const data = hosts.map((host) => {
      host.savedAt = performance.now();
      return { name: host.name, lastSeen: host.lastSeenTime, report: JSON.stringify(host.report ?? null) };
    });
    const { host: table } = this.database;
    const where = { name: { in: hosts.map(({ name }) => name) } };
    try {
      await this.database.$transaction([table.deleteMany({ where }), table.createMany({ data })]);
    } catch (error) {
      for (const host of hosts) this.#unsaved.add(host);
      this.log.error({ err: error }, "The list of hosts could not be stored");
    }
  }

  #changed(host: Host): void {
    this.log.info({ host: host.name, online: host.online, problem: host.problem }, "A host changed");
    this.#unsaved.add(host);
    this.emit("change");
  }
}

export function unknownHost(name: string): PortholeError {
  const quoted = JSON.stringify(name.slice(0, 100));
  return new PortholeError("not_found", `No box named ${quoted} has joined this hub.`, {
    hint: "See host_list.",
  });
}
