import { observable } from "@trpc/server/observable";
import { z } from "zod";
import { RECENT_EVENTS_MS } from "../../shared/recent-events";
import type { Caller } from "../kernel/caller";
import type { BusEvent, EventBus } from "../kernel/events";
import type { Calls } from "./calls";
import { procedure } from "./trpc";

const EVENT_BATCH_MS = 40;

/** With `recent`, it begins with the events from just before it, each with its age. */
const eventsInput = z.object({ recent: z.boolean() }).optional();

/** The events that the caller may see, in batches that hold only the latest state of each resource. */
export function eventsProcedure<Event extends BusEvent>(calls: Calls, events: EventBus) {
  const recentEvents = rememberRecent(events);
  return procedure.input(eventsInput).subscription(({ input, ctx: { caller } }) =>
    observable<(Event & { age_ms?: number })[]>((emit) => {
      const close = calls.workloadOf(caller).open();
      const maySee = ({ audience, resource }: BusEvent): boolean =>
        audience !== undefined && calls.dispatcher.can(caller, audience, resource);
      const send = (batch: BusEvent[]): void =>
        emit.next(batch.map((event) => eventFor(caller, event as Event)));

      const recent = input?.recent ? recentEvents().filter(maySee) : [];
      if (recent.length > 0) send(recent);

      const batch = new Map<string, BusEvent>();
      let timer: NodeJS.Timeout | undefined;
      const flush = (): void => {
        send([...batch.values()]);
        batch.clear();
        timer = undefined;
      };
      const unsubscribe = events.subscribe((event) => {
        if (!maySee(event)) return;
        batch.set(keyOf(event), event);
        timer ??= setTimeout(flush, EVENT_BATCH_MS);
      });
      return () => {
        close();
        clearTimeout(timer);
        void unsubscribe();
      };
    }),
  );
}

function rememberRecent(events: EventBus): () => (BusEvent & { age_ms: number })[] {
  /** Oldest first. */
  const latest = new Map<string, { event: BusEvent; time: number }>();
  const forgetOld = (): void => {
    for (const [key, { time }] of latest) {
      if (performance.now() - time <= RECENT_EVENTS_MS) break;
      latest.delete(key);
    }
  };
  events.subscribe((event) => {
    latest.delete(keyOf(event));
    latest.set(keyOf(event), { event, time: performance.now() });
    forgetOld();
  });
  return () => {
    forgetOld();
    return Array.from(latest.values(), ({ event, time }) => ({
      ...event,
      age_ms: Math.floor(performance.now() - time),
    }));
  };
}

function keyOf({ type, resource }: BusEvent): string {
  return `${type} ${resource.type} ${resource.id}`;
}

function eventFor<Event extends BusEvent>(caller: Caller, event: Event): Event {
  return { ...event, data: event.dataFor ? event.dataFor(caller) : event.data, dataFor: undefined };
}
