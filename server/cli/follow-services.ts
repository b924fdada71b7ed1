import pTimeout from "p-timeout";
import { isActive } from "../../shared/service-states";
import { followEvents } from "../client/events";
import { PortholeError, unlessNotFound } from "../kernel/errors";
import type { StackInfo } from "../plugins/stacks/schemas";
import type { Client } from "./client";

const PATIENCE_MS = 60_000;

interface ServiceFollowing {
  /** By service, the run that is being shown, and the end of that. */
  showing: Map<string, { processId?: string; shown?: Promise<void> }>;
  /** Services that the stack gains are followed too. */
  takesAll: boolean;
  show(name: string, processId: string): Promise<void>;
}

/** Shows each later run of some of a stack's services, in order, until all of them have ended for good. */
export async function followServices(
  client: Client,
  stackId: string,
  following: ServiceFollowing,
): Promise<void> {
  const { showing, takesAll } = following;
  const busy = new Set<string>();
  let [wake, fail] = [(): void => {}, (_error: unknown): void => {}];
  const failed = new Promise<never>((_, reject) => (fail = reject));
  const track = (name: string, shown: Promise<void>): void => {
    busy.add(name);
    shown.then(() => busy.delete(name) && wake(), fail);
  };
  for (const [name, { shown }] of showing) if (shown) track(name, shown);

  /** False once nothing more will come. */
  const showNewRuns = async (): Promise<boolean> => {
    const wereBusy = new Set(busy);
    const stack = await statusOf(client, stackId);
    const services = stack?.services.filter(({ name }) => takesAll || showing.has(name)) ?? [];
    for (const { name, process_id: latest } of services) {
      const last = showing.get(name)?.processId;
      if (wereBusy.has(name) || !latest || latest === last) continue;
      const processId = (last && (await runAfter(client, last))) || latest;
      showing.set(name, { processId });
      track(name, following.show(name, processId));
    }
    return wereBusy.size + busy.size > 0 || services.some(isActive) || stack?.restarting === true;
  };

  const stopListening = followEvents(client, {
    onConnect: () => wake(),
    onEvents: (events) => events.some(({ resource }) => resource?.id === stackId) && wake(),
  });
  try {
    for (;;) {
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const goesOn = await Promise.race([showNewRuns(), failed]).catch(async (error: unknown) => {
        if (!(error instanceof PortholeError) || error.code !== "unavailable") throw error;
        await pTimeout(Promise.race([woken, failed]), { milliseconds: PATIENCE_MS, message: error });
        return true;
      });
      if (!goesOn) return;
      await Promise.race([woken, failed]);
    }
  } finally {
    stopListening();
  }
}

function statusOf(client: Client, stackId: string): Promise<StackInfo | undefined> {
  return client.call("stack_status", { stack_id: stackId }).catch(unlessNotFound);
}

async function runAfter(client: Client, processId: string): Promise<string | undefined> {
  return (await client.call("get_process", { process_id: processId }).catch(unlessNotFound))?.next_process_id;
}
