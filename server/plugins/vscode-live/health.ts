import { type AttachedIde, WITHHELD_ERROR } from "../ides/plugin";
import type { Host } from "./host";

/** Past a profile's own duration. */
const PROFILE_ANSWER_MS = 15_000;

/** The companion keeps the record. The extension host's thread is to a window what the UI thread is to a JVM. */
export function healthOf(host: Host): Pick<AttachedIde, "health" | "profile"> {
  return {
    async health({ withMessages, ...query }, signal) {
      const { isStalled, errors, ...report } = await host.ask("health", query, { signal });
      return {
        ...report,
        ui_thread: isStalled ? "frozen" : "responsive",
        deadlocks: [],
        errors: withMessages ? errors : errors.map((error) => ({ ...error, message: WITHHELD_ERROR })),
      };
    },
    profile: (query, signal) =>
      host.ask("profile", query, { signal, timeoutMs: query.durationMs + PROFILE_ANSWER_MS }),
  };
}
