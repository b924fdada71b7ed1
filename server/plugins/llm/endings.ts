import type { ModelSettings } from "../agents/plugin";
import { type Answer, callsOf, textOf } from "./answer";
import { brokenOff, malformedCall, overflow } from "./failures";

/** Local servers' words for an ordinary end. */
const ORDINARY = /^(eos|eos_token|end_turn|stop_sequence|)$/i;

/** What to tell the user of an answer that cannot be acted on. Undefined for a good one. A broken one throws. */
export function noticeOf(answer: Answer, settings: ModelSettings): string | undefined {
  const { finishReason, rawFinishReason: reason } = answer;
  const { name } = settings;
  const [hasText, hasCalls] = [textOf(answer).trim() !== "", callsOf(answer).length > 0];
  const details = detailsOf(answer);

  if (reason === undefined) throw brokenOff(settings, "The stream ended without a finish reason.");
  if (finishReason === "content-filter" || reason === "sensitive") {
    // With OpenAI, a refusal is an ordinary stop whose text came in another field.
    const isRefusal = reason === "refusal" || reason === "stop";
    const event = isRefusal
      ? `${name} refused to answer.`
      : `The provider's content filter stopped ${name} (${reason}).`;
    return `${event} ${details}`.trim();
  }
  if (/MALFORMED|TOOL_CALL/.test(reason) || (finishReason === "tool-calls" && !hasCalls))
    throw malformedCall(settings, `${reason} ${details}`.trim());
  if (reason === "model_context_window_exceeded") {
    if (answer.parts.length === 0) throw overflow(settings, reason);
    return "The answer was cut off at the end of the model's context. Send a message to let it go on.";
  }
  if (finishReason === "length")
    return `The answer was cut off at the model's token limit${hasCalls ? ", so its tool calls were not run" : ""}.`;
  if (finishReason !== "stop" && finishReason !== "tool-calls" && !ORDINARY.test(reason))
    throw brokenOff(settings, `The provider's reason: ${reason} ${details}`.trim());
  return hasText || hasCalls ? undefined : `${name} gave an empty answer. Send a message to try again.`;
}

function detailsOf({ metadata }: Answer): string {
  const stop = metadata?.anthropic?.stopDetails as { explanation?: unknown } | undefined;
  const details = stop?.explanation ?? metadata?.google?.finishMessage;
  return typeof details === "string" ? details.slice(0, 1000) : "";
}
