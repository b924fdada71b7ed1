import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, type LanguageModel, RetryError } from "ai";
import { messageOf } from "../../kernel/errors";
import { EngineError, type ModelSettings, PROVIDER_URLS } from "../agents/plugin";

const FULL_CONTEXT = /context.{0,20}(length|window|limit)|too (long|many tokens)|token count.{0,40}exceeds/i;
const BAD_KEY = /api.?key/i;

// The SDK would print its warnings to the server's terminal.
globalThis.AI_SDK_LOG_WARNINGS = false;

export function createModel({ provider, model, baseUrl, apiKey = "" }: ModelSettings): LanguageModel {
  // The key is always given, or the SDK would take one from the server's environment.
  const options = { baseURL: baseUrl ?? PROVIDER_URLS.get(provider) ?? "", apiKey };
  const isBare = new URL(options.baseURL).pathname === "/";
  const withVersion = (version: string): typeof options => ({
    ...options,
    baseURL: isBare ? new URL(version, options.baseURL).href : options.baseURL,
  });
  if (provider === "anthropic") return createAnthropic(withVersion("/v1"))(model);
  if (provider === "google") return createGoogleGenerativeAI(withVersion("/v1beta"))(model);

  // OpenAI's newer models refuse the name that every other provider takes.
  const forOpenAi = ({ max_tokens, ...body }: Record<string, unknown>): Record<string, unknown> => ({
    ...body,
    max_completion_tokens: max_tokens,
  });
  const transformRequestBody = provider === "openai" && !baseUrl ? forOpenAi : undefined;
  return createOpenAICompatible({
    ...(provider === "ollama" ? withVersion("/v1") : options),
    name: provider,
    includeUsage: true,
    transformRequestBody,
  })(model);
}

/** What went wrong and what to do, with the provider's own words beside it. */
export function explainFailure(thrown: unknown, { name, apiKey }: ModelSettings): EngineError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const call = APICallError.isInstance(error) ? error : undefined;
  const stated =
    typeof error === "object" && error && "message" in error ? String(error.message) : messageOf(error);
  const words = apiKey ? stated.replaceAll(apiKey, "(the key)") : stated;
  const failure = (text: string): EngineError => new EngineError(text, words.slice(0, 2000));

  const status = call?.statusCode;
  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(words))) {
    return failure(`The provider refused the API key of ${name}. An admin can correct it under Configure.`);
  }
  if (status === 429) {
    const seconds = Number(call?.responseHeaders?.["retry-after"]);
    return failure(
      `${name} has hit its rate limit or quota. Try again ${seconds > 0 ? `in ${seconds} s` : "later"}.`,
    );
  }
  if (status === 413 || FULL_CONTEXT.test(words)) {
    return failure(
      `This chat no longer fits the context of ${name}. Start a new chat, or switch to a larger model.`,
    );
  }
  if (status === 404)
    return failure(`The provider does not know the model of ${name}. Check its model and base URL.`);
  if (call && status === undefined)
    return failure(`The provider of ${name} could not be reached. Check its base URL.`);
  return failure(`${name} failed${status ? ` with status ${status}` : ""}.`);
}
