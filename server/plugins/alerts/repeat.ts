import pLimit from "p-limit";
import type { PluginContext } from "../../kernel/plugin";
import type { Services } from "../services";

/** Looks at intervals, and whenever the function that it returns is called, but never twice at once. */
export function lookRepeatedly(
  context: PluginContext<Services>,
  intervalMs: number,
  look: () => void | Promise<void>,
): () => void {
  const inTurn = pLimit(1);
  let isReleased = false;
  const lookSoon = (): void => {
    if (isReleased || inTurn.pendingCount > 0) return;
    inTurn(look).catch((error: unknown) => context.log.warn({ err: error }, "A look for alerts failed"));
  };
  const timer = setInterval(lookSoon, intervalMs);
  context.onRelease(() => {
    isReleased = true;
    clearInterval(timer);
    return inTurn(() => {});
  });
  return lookSoon;
}
