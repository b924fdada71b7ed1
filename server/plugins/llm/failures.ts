import { APICallError, InvalidResponseDataError, NoOutputGeneratedError, RetryError } from "ai";
import { messageOf } from "../../kernel/errors";
import { EngineError, type ModelSettings } from "../agents/plugin";

/** No two providers say it alike. */
const FULL_CONTEXT = new RegExp(
  [
    "context.{0,20}(length|window|limit|size)",
    "(prompt|input|messages?|request).{0,30}(too (long|large)|exceeds max)",
    "too many tokens",
    "token count.{0,40}exceeds",
    "model token limit",
    "range of input length",
    "maximum prompt length",
    "reduce the length of the messages",
    "prompt ?超长",
  ].join("|"),
  "i",
);
const STATED_SIZE =
  /(?:context (?:length|size|window)|prompt length|limit|allowed|tokens >|\[1,)\D{0,6}(\d{4,})/i;
const BAD_KEY = /api.?key/i;
const FILTERED =
  /content.?(filter|management|policy|exists risk)|data.?inspection|inappropriate content|high risk|moderation|flagged|敏感/i;
const BAD_CALL = /tool.use.failed|tool call validation|failed to call a function|pars(e|ing) tool call/i;

/** How Node and the SDK tell of a connection that was made, and then lost. */
const DROPPED = /^terminated$|other side closed|ECONNRESET|EPIPE|^Failed to process \w+ response$/;

/** The SDK quotes what it could not read, and then dumps its schema. For Anthropic only the message tells of that. */
const UNREAD = /^(?:JSON parsing|Type validation) failed: \w+: (.*)\.\nError message: /s;

/** A request that got no whole answer. */
export class ModelFailure extends EngineError {
  constructor(
    message: string,
    /** The provider's own, without the key. */
    readonly words: string,
    /** `request`: something in it was refused, and another request may pass. */
    readonly fault: "request" | "overflow" | "other" = "other",
  ) {
    super(message, words || undefined);
  }

  /** The size of the context, where an overflow's message gives it. */
  get statedSize(): number | undefined {
    return Number(STATED_SIZE.exec(this.words.replaceAll(/(?<=\d),(?=\d{3})/g, ""))?.[1]) || undefined;
  }
}

export function overflow({ name }: ModelSettings, words: string): ModelFailure {
  const advice = "Send less, start a new chat, or switch to a larger model.";
  return new ModelFailure(`This chat no longer fits the context of ${name}. ${advice}`, words, "overflow");
}

export function brokenOff({ name }: ModelSettings, words: string): ModelFailure {
  return new ModelFailure(`The answer of ${name} broke off before its end. Send a message to go on.`, words);
}

export function malformedCall({ name }: ModelSettings, words: string): ModelFailure {
  return new ModelFailure(
    `${name} made a malformed tool call, so nothing was run. Send a message to let it try again.`,
    words,
  );
}

/** What went wrong and what to do, with the provider's own words beside it. */
export function explainFailure(thrown: unknown, settings: ModelSettings): ModelFailure {
  const { name, apiKey } = settings;
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const call = APICallError.isInstance(error) ? error : undefined;
  const unread = UNREAD.exec(wordsOf(error))?.[1];
  const stated = unread ?? wordsOf(error);
  const words = (apiKey ? stated.replaceAll(apiKey, "(the key)") : stated).slice(0, 2000);
  const failure = (text: string, fault?: "request"): ModelFailure => new ModelFailure(text, words, fault);

  const status = call?.statusCode;
  if (FILTERED.test(words))
    return failure(
      `The content filter of ${name}'s provider refused the request. It reads the whole chat, so if it refuses again, start a new one.`,
    );
  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(words))) {
    return failure(`The provider refused the API key of ${name}. An admin can correct it under Configure.`);
  }
  if (status === 429) {
    const seconds = Number(call?.responseHeaders?.["retry-after"]);
    return failure(
      `${name} has hit its rate limit or quota. Try again ${seconds > 0 ? `in ${seconds} s` : "later"}.`,
    );
  }
  if (status === 413 || FULL_CONTEXT.test(words)) return overflow(settings, words);
  if (BAD_CALL.test(words) || words.includes("'function.name'")) return malformedCall(settings, words);
  // OpenRouter answers 404, and local servers 500, when a model takes no images.
  const isAboutImages = /image/i.test(words);
  if (status === 404 && !isAboutImages)
    return failure(`The provider does not know the model of ${name}. Check its model and base URL.`);
  if (DROPPED.test(words)) return brokenOff(settings, "The provider closed the connection.");
  if (call && status === undefined)
    return failure(`The provider of ${name} could not be reached. Check its base URL.`);
  const isCut = InvalidResponseDataError.isInstance(error) || NoOutputGeneratedError.isInstance(error);
  if (isCut || (status !== undefined && status < 300)) return brokenOff(settings, words);
  // An error inside a stream has no status.
  const isRefused =
    (status === undefined && /invalid|support/i.test(words)) ||
    status === 400 ||
    status === 422 ||
    isAboutImages;
  const text =
    unread === undefined
      ? refusalOf(name, status)
      : `The provider of ${name} sent something that is not an answer. Try again, and check its provider and base URL.`;
  return failure(text, isRefused ? "request" : undefined);
}

function refusalOf(name: string, status: number | undefined): string {
  if (status === undefined) return `The provider of ${name} reported an error. Send a message to try again.`;
  if (status === 402) return `The provider of ${name} asks for payment. Check the account's balance.`;
  if (status >= 500)
    return `The provider of ${name} has a fault on its side (HTTP ${status}). Try again later.`;
  return `The provider of ${name} refused the request (HTTP ${status}).`;
}

/** A gateway's own message may say only that the provider behind it failed, and some servers give none. */
function wordsOf(error: unknown): string {
  const stated =
    typeof error === "object" && error && "message" in error ? String(error.message) : messageOf(error);
  const isVague = /^(provider returned error|bad request|unprocessable \w+|internal server error|)$/i.test(
    stated,
  );
  return (isVague && APICallError.isInstance(error) && error.responseBody) || stated;
}
