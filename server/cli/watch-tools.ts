import { followEvents } from "../client/events";
import type { Client } from "./client";

/** Calls back whenever the tools that `client` may use change. Resolves once it knows today's. */
export async function watchTools(client: Client, onChange: () => void): Promise<void> {
  const list = (): Promise<string | undefined> =>
    client.get("/api/tools").then(JSON.stringify, () => undefined);
  let known = await list();
  const compare = async (): Promise<void> => {
    const current = await list();
    if (current === undefined || current === known) return;
    known = current;
    onChange();
  };
  followEvents(client, {
    onConnect: () => void compare(),
    onEvents: (events) =>
      events.some(({ type }) => type === "registry.changed") ? void compare() : undefined,
  });
}
