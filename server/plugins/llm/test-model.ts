import { EngineError, type ModelSettings } from "../agents/plugin";
import { ask } from "./answer";
import { noticeOf } from "./endings";
import { Quirks } from "./quirks";

const TIMEOUT_SECONDS = 30;

/** It asks with a chat's own settings. A tiny token limit would be spent on thinking, or refused. */
export async function testModel(settings: ModelSettings, cancelled: AbortSignal): Promise<string> {
  // Node 20 collects a timeout that only `AbortSignal.any` refers to, and then it never fires.
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  let hasBegun = false;
  try {
    const answer = await ask(
      { settings, quirks: new Quirks(settings) },
      { messages: [{ role: "user", content: "Reply with OK." }] },
      AbortSignal.any([cancelled, timeout]),
      () => (hasBegun = true),
    );
    const notice = noticeOf(answer, settings);
    return notice ? `${settings.model} was reached. ${notice}` : `${settings.model} answered.`;
  } catch (error) {
    if (!timeout.aborted) throw error;
    if (hasBegun) return `${settings.model} began to answer, and was not done within ${TIMEOUT_SECONDS} s.`;
    throw new EngineError(`${settings.name} gave no answer within ${TIMEOUT_SECONDS} s. Check its base URL.`);
  }
}
