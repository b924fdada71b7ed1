import pLimit from "p-limit";
import { messageOf } from "./errors";
import type { GuestHost } from "./plugin";
import type { Slot } from "./slot";

export interface Lifecycle<Services> {
  activate(slot: Slot<Services>): Promise<void>;
  deactivate(slot: Slot<Services>): Promise<void>;
  onChange(): void;
}

/** Keeps each guest running exactly while it is enabled and all its dependencies run. */
export class Guests<Services> {
  /** Enabled, and not yet started or stopped only for want of a dependency. */
  readonly #waiting = new Set<Slot<Services>>();
  readonly #starts = new Map<Slot<Services>, Promise<void>>();
  readonly #inTurn = pLimit(1);
  #closed = false;

  constructor(
    private readonly slots: Map<string, Slot<Services>>,
    private readonly lifecycle: Lifecycle<Services>,
  ) {}

  hostedBy(hostId: string): GuestHost<Services> {
    const edit = async (id: string, successor: (old?: Slot<Services>) => Slot<Services> | undefined) => {
      await this.#inTurn(() => this.#replace(hostId, id, successor(this.slots.get(id))));
      await this.#settled(id);
    };
    return {
      set: (plugin, { enabled }) =>
        edit(plugin.id, () => ({ plugin, hostId, state: enabled ? "starting" : "disabled" })),
      remove: (id) => edit(id, () => undefined),
      fail: (id, problem) =>
        edit(id, (old) => old && { plugin: old.plugin, hostId, state: "failed", problem }),
    };
  }

  /** Stops every guest for good, dependents first. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#inTurn(async () => {
      for (const slot of this.slots.values()) if (slot.hostId) await this.#stop(slot);
    });
  }

  async #replace(hostId: string, id: string, next: Slot<Services> | undefined): Promise<void> {
    const old = this.slots.get(id);
    if (this.#closed) return;
    if (old && old.hostId !== hostId) throw new Error(`Another plugin has the id ${id}.`);
    if (old) {
      await this.#stop(old);
      this.#waiting.delete(old);
    }
    if (next) this.slots.set(id, next);
    else this.slots.delete(id);
    if (next?.state === "starting") this.#waiting.add(next);
    this.#startWhatCan();
  }

  async #stop(slot: Slot<Services>): Promise<void> {
    if (!slot.activation) return;
    // Marked first, so that no dependent starts in the meantime.
    slot.state = "starting";
    for (const dependent of this.slots.values()) {
      if (!dependent.activation || !dependent.plugin.dependsOn?.includes(slot.plugin.id)) continue;
      await this.#stop(dependent);
      this.#waiting.add(dependent);
    }
    this.#starts.delete(slot);
    await this.lifecycle.deactivate(slot);
  }

  /** Starts run side by side, so that a guest which hangs holds up only its dependents. */
  #startWhatCan(): void {
    if (this.#closed) return;
    for (const slot of this.#waiting) {
      const missing = slot.plugin.dependsOn?.find((id) => this.slots.get(id)?.state !== "active");
      if (missing === undefined) {
        this.#waiting.delete(slot);
        this.#start(slot);
      } else {
        slot.state = this.slots.get(missing)?.activation ? "starting" : "failed";
        slot.problem = `It depends on ${missing}, which ${this.#whyAbsent(missing, slot.plugin.id)}.`;
      }
    }
    this.lifecycle.onChange();
  }

  #start(slot: Slot<Services>): void {
    const start: Promise<void> = this.lifecycle
      .activate(slot)
      .catch(async (error: unknown) => {
        if (this.#starts.get(slot) !== start) return;
        Object.assign(slot, { state: "failed", problem: messageOf(error) });
        await this.lifecycle.deactivate(slot);
      })
      .then(() => {
        if (this.#starts.get(slot) === start) this.#starts.delete(slot);
        this.#startWhatCan();
      });
    this.#starts.set(slot, start);
  }

  /** Resolves when neither a guest nor any that depends on it is starting. */
  async #settled(id: string): Promise<void> {
    for (;;) {
      const related = [...this.#starts].find(([{ plugin }]) => this.#reaches(plugin.id, id));
      if (!related) return;
      await related[1];
    }
  }

  #whyAbsent(id: string, dependentId: string): string {
    const state = this.slots.get(id)?.state;
    if (!state) return "is not installed";
    if (this.#reaches(id, dependentId)) return "depends on it in turn";
    return state === "failed" ? "has failed" : `is ${state}`;
  }

  #reaches(from: string, to: string): boolean {
    const reached = new Set([from]);
    for (const id of reached)
      for (const next of this.slots.get(id)?.plugin.dependsOn ?? []) reached.add(next);
    return reached.has(to);
  }
}
