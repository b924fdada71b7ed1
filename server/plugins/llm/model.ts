import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";
import { type ModelSettings, PROVIDER_URLS } from "../agents/plugin";
import type { Quirks } from "./quirks";
import { reasoningExtractor } from "./reasoning-fields";

/** What a bare host name is short for. */
const VERSION_PATHS = new Map([
  ["anthropic", "/v1"],
  ["google", "/v1beta"],
  ["ollama", "/v1"],
]);

// The SDK would print its warnings to the server's terminal.
globalThis.AI_SDK_LOG_WARNINGS = false;

export function speaksOpenAi({ provider }: ModelSettings): boolean {
  return provider !== "anthropic" && provider !== "google";
}

export function baseUrlOf({ provider, baseUrl }: ModelSettings): string {
  const url = new URL(baseUrl ?? PROVIDER_URLS.get(provider) ?? "");
  if (url.pathname === "/") url.pathname = VERSION_PATHS.get(provider) ?? "/";
  // AutoDev fills in the address of Alibaba's own API, which is not OpenAI's.
  if (/^dashscope.*\.aliyuncs\.com$/.test(url.hostname))
    url.pathname = url.pathname.replace(/^\/api\/v1/, "/compatible-mode/v1");
  return url.href.replace(/\/$/, "");
}

export function createModel(settings: ModelSettings, quirks: Quirks): LanguageModel {
  const { provider, model, apiKey = "" } = settings;
  // The key is always given, or the SDK would take one from the server's environment.
  const options = { baseURL: baseUrlOf(settings), apiKey };
  if (provider === "anthropic") return createAnthropic(options)(model);
  if (provider === "google") return createGoogleGenerativeAI(options)(model);
  return createOpenAICompatible({
    ...options,
    name: provider,
    includeUsage: quirks.asksForUsage,
    metadataExtractor: reasoningExtractor,
    transformRequestBody: ({ max_tokens, messages, ...body }) => ({
      ...body,
      [quirks.limitName]: max_tokens as unknown,
      messages: quirks.needsReasoning
        ? (messages as SentMessage[]).map(withReasoning)
        : (messages as unknown),
    }),
  })(model);
}

interface SentMessage {
  role: string;
  reasoning_content?: string;
}

/** What another model said has no reasoning to send back. Kimi takes an empty text for a missing one. */
function withReasoning(message: SentMessage): SentMessage {
  return message.role === "assistant" ? { reasoning_content: " ", ...message } : message;
}
