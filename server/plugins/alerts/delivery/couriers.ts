import type { Alerts } from "../alerts";
import type { Notes } from "../notes";
import type { Courier, Receiver } from "./courier";

/** The couriers of one channel, whose receivers come and go. */
export class Couriers {
  readonly #byId = new Map<string, Courier>();

  constructor(
    private readonly alerts: Alerts,
    private readonly places: Notes<number>,
  ) {}

  /** A receiver that is not among these loses its place, so it gets no history if it comes back. */
  serve(receivers: Receiver[]): void {
    for (const [id] of this.places.entries()) {
      if (receivers.some((receiver) => receiver.id === id)) continue;
      this.#byId.get(id)?.stop();
      this.#byId.delete(id);
      this.places.set(id, undefined);
    }
    for (const receiver of receivers)
      if (!this.#byId.has(receiver.id))
        this.#byId.set(receiver.id, this.alerts.deliverTo(receiver, this.places));
    this.alerts.announce("alert.receivers_changed");
  }

  /** Call it before `serve`. The alerts that wait for one receiver go to the one that takes its place. */
  handOver(fromId: string, toId: string): void {
    this.places.set(toId, this.places.get(fromId));
  }

  of(id: string): Courier {
    const courier = this.#byId.get(id);
    if (!courier) throw new Error("The receiver is not being served.");
    return courier;
  }

  stop(): void {
    for (const courier of this.#byId.values()) courier.stop();
  }
}
