import { setImmediate } from "node:timers/promises";

/** For a slow look at the system. All who ask in one turn of the event loop share one, taken after they asked. */
export function sharedLook<Seen>(look: () => Seen): () => Promise<Seen> {
  let next: Promise<Seen> | undefined;
  return () =>
    (next ??= setImmediate().then(() => {
      next = undefined;
      return look();
    }));
}
