import { AUTODEV_CONTEXT_SIZE, type ModelSettings } from "../agents/plugin";
import type { ModelFailure } from "./failures";

const REASONING = /reasoning|thinking/i;
const SCHEMA = /schema|function_?declarations|tools[.[]\d/i;

/**
 * What a model wants of a request. The same name can be any model behind a gateway, and a list of names would soon be
 * out of date, so this starts from the provider's rules and learns the rest from its refusals.
 */
export class Quirks {
  temperature: number | undefined;
  maxTokens: number | undefined;
  limitName: "max_tokens" | "max_completion_tokens";
  asksForUsage = true;
  /** Each of the assistant's messages must have `reasoning_content`. */
  needsReasoning: boolean;
  takesAnySchema = true;
  /** Reasoning and images from before these places in the timeline are not sent. */
  reasoningFrom = 0;
  imagesFrom = 0;
  #hasRenamedLimit = false;

  constructor({ provider, temperature, maxTokens }: ModelSettings) {
    this.temperature = temperature;
    this.maxTokens = maxTokens && maxTokens < AUTODEV_CONTEXT_SIZE ? maxTokens : undefined;
    this.limitName = provider === "openai" ? "max_completion_tokens" : "max_tokens";
    this.needsReasoning = provider === "deepseek" || provider === "kimi";
  }

  /** Whether a refusal was of a parameter, which the next request will have another way. */
  adaptParameters({ fault, words, statedSize = Infinity }: ModelFailure): boolean {
    if (fault === "other") return false;
    if (this.maxTokens !== undefined && this.maxTokens > statedSize / 2) this.maxTokens = undefined;
    else if (fault === "overflow") return false;
    else if (this.temperature !== undefined && /temperature/i.test(words)) this.temperature = undefined;
    else if (this.asksForUsage && words.includes("stream_options")) this.asksForUsage = false;
    else if (this.maxTokens !== undefined && /max_?(completion_|output_?)?tokens/i.test(words))
      this.#adaptLimit(words);
    else return false;
    return true;
  }

  /** The same for what the chat holds. `now` is the length of its timeline. */
  adaptHistory({ fault, words }: ModelFailure, now: number): boolean {
    if (fault !== "request") return false;
    if (/signature/i.test(words)) {
      // A signature holds only for the account, tools and messages that it was made with. Later ones will be good.
      if (this.reasoningFrom > now) return false;
      // A step that added no item starts where the next one will, so it takes a second try.
      this.reasoningFrom = this.reasoningFrom === now ? now + 1 : now;
    } else if (words.includes("reasoning_content") && /missing|passed back|required/i.test(words)) {
      if (this.needsReasoning) return false;
      this.needsReasoning = true;
    } else if (REASONING.test(words) && this.reasoningFrom !== Infinity) {
      this.reasoningFrom = Infinity;
      this.needsReasoning = false;
    } else if (SCHEMA.test(words) && this.takesAnySchema) this.takesAnySchema = false;
    else return false;
    return true;
  }

  #adaptLimit(words: string): void {
    const isNameRefused = /unsupported|not supported|unrecognized|unknown|not permitted/i.test(words);
    if (isNameRefused && !this.#hasRenamedLimit) {
      this.limitName = this.limitName === "max_tokens" ? "max_completion_tokens" : "max_tokens";
      this.#hasRenamedLimit = true;
    } else this.maxTokens = undefined;
  }
}
