import type { Peer } from "../../protocol/peer";
import { LoggedErrors } from "./logged-errors";
import { Owners } from "./owners";
import { Profiler } from "./profiler";
import { Stalls } from "./stalls";
import { BEAT_MS, type HealthNotices, PULSE, type Setup } from "./thread";
import { Usage } from "./usage";

/** Keeps the record of the host's health, for as long as Porthole is connected. */
export class Watch {
  readonly #owners = new Owners();
  readonly #profiler = new Profiler(this.#owners);
  readonly #usage = new Usage((place) => this.#read(place));
  readonly #stalls = new Stalls(() => this.#read(PULSE.beat), this.#owners);
  /** By pid, the extension that started it. */
  readonly #children = new Map<number, string>();
  /** It comes before the window's facts, and so before any question. */
  #setup?: Setup & { errors: LoggedErrors };

  constructor(host: Peer) {
    const on = <Name extends keyof HealthNotices>(
      name: Name,
      listener: (notice: HealthNotices[Name]) => void,
    ) => host.connection.onNotification(name, listener);
    on("health/setup", (setup) => {
      this.#setup = { ...setup, errors: new LoggedErrors(setup.logsPath, this.#owners) };
    });
    on("health/extensions", ({ extensions }) => this.#owners.set(extensions));
    on("health/collections", ({ collections }) => {
      for (const record of [this.#usage, this.#stalls, this.#profiler]) record.addCollections(collections);
    });
    on("health/started", ({ pid, files }) => {
      const owner = this.#owners.firstOf(files);
      if (owner) this.#children.set(pid, owner);
    });
    on("health/ended", ({ pid }) => this.#children.delete(pid));
  }

  /** Watches, and answers the server, until `closed` aborts. */
  serve(server: Peer, closed: AbortSignal): void {
    this.#usage.resume();
    this.#stalls.resume();
    const checks = setInterval(() => {
      this.#stalls.check();
      this.#usage.sampleIfDue();
    }, BEAT_MS);
    const profiles = new Set<AbortController>();
    closed.addEventListener("abort", () => {
      clearInterval(checks);
      this.#stalls.pause();
      for (const profile of profiles) profile.abort();
    });

    server.answer("activity", () => ({
      isStalled: this.#stalls.isStalled,
      children: [...this.#children].map(([pid, plugin_id]) => ({ pid, plugin_id })),
    }));
    server.answer("health", async ({ samples, offset, limit, stackDepth }) => ({
      ...(await this.#usage.report(samples)),
      errors: (await this.#setup?.errors.list())?.slice(offset, offset + limit) ?? [],
      isStalled: this.#stalls.isStalled,
      freezes: this.#stalls.list(offset, limit, stackDepth),
      freezes_total: this.#stalls.total,
    }));
    server.answer("profile", (query, cancelled) => {
      // Node 18 has no `AbortSignal.any`.
      const profile = new AbortController();
      profiles.add(profile);
      cancelled.addEventListener("abort", () => profile.abort());
      return this.#profiler.profile(query, profile.signal).finally(() => profiles.delete(profile));
    });
  }

  #read(place: number): number {
    return this.#setup ? Number(Atomics.load(this.#setup.pulse, place)) : 0;
  }
}
