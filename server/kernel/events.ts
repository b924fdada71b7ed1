import type { Action, Caller, Resource } from "./caller";
import type { Release } from "./extensions";
import type { Logger } from "./logger";

/** The new state of one resource. A later event of the same type and resource supersedes it. */
export interface BusEvent<Type extends string = string, Data = unknown> {
  type: Type;
  resource: Resource;
  /** What it takes to be told. Without one, the event never leaves the server. */
  audience?: Action;
  data: Data;
  /** For data that some of the audience may see only a part of. */
  dataFor?(caller: Caller): Data;
}

export type Listener<Event extends BusEvent = BusEvent> = (event: Event) => void | Promise<void>;

export class EventBus {
  readonly #listeners = new Set<Listener>();

  constructor(private readonly log: Logger) {}

  publish(event: BusEvent): void {
    for (const listener of this.#listeners) void this.#deliver(listener, event);
  }

  subscribe(listener: Listener): Release {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async #deliver(listener: Listener, event: BusEvent): Promise<void> {
    try {
      await listener(event);
    } catch (error) {
      this.log.error({ err: error, event: event.type }, "An event listener failed");
    }
  }
}
