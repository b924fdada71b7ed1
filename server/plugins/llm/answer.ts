import {
  type FinishReason,
  type LanguageModelUsage,
  type ModelMessage,
  type ProviderMetadata,
  streamText,
  type TextStreamPart,
  type ToolSet,
} from "ai";
import type { ModelSettings } from "../agents/plugin";
import { explainFailure } from "./failures";
import { createModel, speaksOpenAi } from "./model";
import type { Quirks } from "./quirks";

export interface Model {
  settings: ModelSettings;
  quirks: Quirks;
}

export interface Request {
  system?: string;
  messages: ModelMessage[];
  tools?: ToolSet;
}

/** `providerOptions` has a part's signature. */
interface Prose {
  type: "text" | "reasoning";
  text: string;
  providerOptions?: ProviderMetadata;
}

export interface Call {
  type: "tool-call";
  toolCallId: string;
  toolName: string;
  /** The text as it came, if that was no JSON. */
  input: unknown;
  providerOptions?: ProviderMetadata;
}

export interface Answer {
  parts: (Prose | Call)[];
  finishReason: FinishReason;
  /** In the provider's own word. */
  rawFinishReason?: string;
  metadata?: ProviderMetadata;
  usage?: LanguageModelUsage;
}

type OnText = (kind: "agent" | "thought", text: string) => void;

export function callsOf({ parts }: Pick<Answer, "parts">): Call[] {
  return parts.filter((part) => part.type === "tool-call");
}

export function textOf({ parts }: Pick<Answer, "parts">): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** One answer, whose calls are left to the caller. It always streams, since some thinking models only do that. */
export async function ask(
  model: Model,
  request: Request,
  signal: AbortSignal,
  onText?: OnText,
): Promise<Answer> {
  const { settings, quirks } = model;
  for (;;) {
    const gathered = new GatheredAnswer(speaksOpenAi(settings), onText);
    try {
      const { fullStream } = streamText({
        ...request,
        model: createModel(settings, quirks),
        temperature: quirks.temperature,
        maxOutputTokens: quirks.maxTokens,
        maxRetries: 1,
        abortSignal: signal,
        // Errors come as parts of the stream.
        onError: () => {},
      });
      for await (const part of fullStream) gathered.add(part);
      signal.throwIfAborted();
      return gathered.answer;
    } catch (error) {
      signal.throwIfAborted();
      const failure = explainFailure(error, settings);
      if (gathered.answer.parts.length > 0 || !quirks.adaptParameters(failure)) throw failure;
    }
  }
}

class GatheredAnswer {
  readonly answer: Answer = { parts: [], finishReason: "other" };
  readonly #open = new Map<string, Prose>();

  constructor(
    private readonly isOpenAi: boolean,
    private readonly onText?: OnText,
  ) {}

  add(part: TextStreamPart<ToolSet>): void {
    if (part.type === "error") throw part.error;
    if (part.type === "text-start" || part.type === "text-delta" || part.type === "text-end")
      this.#addProse("text", part);
    if (part.type === "reasoning-start" || part.type === "reasoning-delta" || part.type === "reasoning-end")
      this.#addProse("reasoning", part);
    if (part.type === "tool-call") {
      const { type, toolCallId, toolName, providerMetadata: metadata } = part;
      // The SDK reports Gemini's signature under the gateway's name, and sends it only from under Google's.
      const [signed] = this.isOpenAi ? Object.values(metadata ?? {}) : [];
      const providerOptions = signed ? { google: signed } : metadata;
      this.answer.parts.push({ type, toolCallId, toolName, input: part.input, providerOptions });
    }
    if (part.type === "finish-step") {
      const { finishReason, rawFinishReason, providerMetadata: metadata, usage } = part;
      Object.assign(this.answer, { finishReason, rawFinishReason, metadata, usage });
    }
  }

  #addProse(
    type: Prose["type"],
    piece: { type: string; id: string; text?: string; providerMetadata?: ProviderMetadata },
  ): void {
    const { id, text = "", providerMetadata } = piece;
    if (piece.type.endsWith("-start")) {
      const started = { type, text: "" };
      this.#open.set(type + id, started);
      this.answer.parts.push(started);
    }
    const prose = this.#open.get(type + id);
    if (!prose) return;
    prose.text += text;
    prose.providerOptions = providerMetadata ?? prose.providerOptions;
    this.onText?.(type === "text" ? "agent" : "thought", text);
  }
}
