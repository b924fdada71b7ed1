import { supervisionNews } from "../../shared/run-filter";
import { followEvents } from "../client/events";
import { unlessOutage } from "../client/failures";
import type { Client } from "./client";
import { asPlainText } from "./print";
import { notify } from "./printer";

/** Waits for the run that follows an ended one which has a policy. Undefined once it has ended for good. */
export async function nextRun(client: Client, processId: string): Promise<string | undefined> {
  let wake = (): void => {};
  let told: string | undefined;
  const stopFollowing = followEvents(client, {
    onConnect: () => wake(),
    onEvents(events) {
      if (events.some(({ resource }) => resource?.id === processId)) wake();
    },
  });
  try {
    for (;;) {
      const woken = new Promise<void>((resolve) => (wake = resolve));
      // While the server is away, the next connection is what ends the wait.
      const run = await client.call("get_process", { process_id: processId }).catch(unlessOutage);
      if (run?.next_process_id) return run.next_process_id;
      if (run && !run.supervision) return undefined;
      const news = run && !run.stopped_by && supervisionNews(run);
      if (news && news !== told) notify(asPlainText((told = news)));
      await woken;
    }
  } finally {
    stopFollowing();
  }
}
