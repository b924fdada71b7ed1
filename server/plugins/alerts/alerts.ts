import { hashOf } from "../../access/credentials";
import type { Caller } from "../../kernel/caller";
import { newId } from "../../kernel/ids";
import type { PluginContext } from "../../kernel/plugin";
import type { Services } from "../services";
import { Courier, type Receiver } from "./delivery/courier";
import { Flood } from "./flood";
import { Links } from "./links";
import type { Notes } from "./notes";
import { lookRepeatedly } from "./repeat";
import {
  type Alert,
  alert as alertSchema,
  type AlertDraft,
  type AlertEvent,
  MAX_TITLE_LENGTH,
} from "./schemas";
import type { AlertStore } from "./store";
import { oneLine } from "./wording";

const SUMMARY_CHECK_MS = 1000;

export const PEOPLE = { role: "viewer", peopleOnly: true } as const;

/** Where sources raise alerts and receivers get them. Neither knows of the other. */
export class Alerts {
  readonly links: Links;
  readonly #flood: Flood;

  constructor(
    private readonly context: PluginContext<Services>,
    private readonly store: AlertStore,
  ) {
    const { network, fleet } = context.services;
    this.links = new Links(network, fleet.servers.length > 0 && !fleet.isHub, store.notes("links"));
    this.#flood = new Flood(store.notes("flood"));
    store.on("stored", () => this.announce("alert.added"));
    lookRepeatedly(context, SUMMARY_CHECK_MS, () => {
      for (const summary of this.#flood.takeDue()) this.#add(summary, newId());
    });
  }

  /** A note that is set in the same tick is stored with it, so a crash cannot lose one and keep the other. */
  raise(draft: AlertDraft): void {
    if (this.#flood.admits(draft)) this.#add(draft, newId());
  }

  /** On a hub. Resolves once the box's alert is stored, was there already, or is of a kind that is unknown here. */
  accept(host: string, offered: unknown): Promise<void> {
    const { data } = alertSchema.safeParse(offered);
    // No box can take the id of another's alert.
    const id = hashOf(`${host} ${data?.id}`).slice(0, 16);
    if (data && !this.store.has(id)) {
      const draft = { ...data, host, title: `${host}: ${data.title}` };
      if (this.#flood.admits(draft)) this.#add(draft, id);
    }
    return this.store.stored();
  }

  notes<Value>(kind: string): Notes<Value> {
    return this.store.notes(kind);
  }

  /** A receiver that is new to `places` gets only the alerts that are raised from now on. */
  deliverTo(receiver: Receiver, places: Notes<number>): Courier {
    const onStatus = (): void => this.announce("alert.receivers_changed");
    return new Courier(receiver, this.store, places, onStatus);
  }

  /** Newest first. */
  listFor(person: Caller): Alert[] {
    return this.store.alerts.filter((alert) => this.mayTell(person, alert)).toReversed();
  }

  mayTell(person: Caller, { role, userIds }: Alert): boolean {
    return (
      this.context.dispatcher.can(person, { ...PEOPLE, role }) && (userIds?.includes(person.user_id) ?? true)
    );
  }

  announce(type: AlertEvent["type"]): void {
    const resource = { type: "alert", id: "any" };
    this.context.publish({ type, resource, audience: PEOPLE, data: null } satisfies AlertEvent);
  }

  #add({ time = Date.now(), role = "viewer", title, ...rest }: AlertDraft, id: string): void {
    this.store.add({ ...rest, id, time, role, title: oneLine(title, MAX_TITLE_LENGTH) });
  }
}
