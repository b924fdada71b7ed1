import { AUTODEV_CONTEXT_SIZE } from "../agents/plugin";
import type { Model } from "./answer";
import type { ModelFailure } from "./failures";
import { askOllama, OLLAMA_CONTEXT_SIZE } from "./ollama";

/** A refusal never makes the guess smaller than this, which any model with tools has. */
const SMALLEST_GUESS = 4096;

/** How many tokens a model holds: as configured, as Ollama says, or as its refusals have shown. */
export class ContextSize {
  #learnt = Infinity;
  #ollama?: { size?: number };

  constructor(private readonly model: Model) {}

  /** Infinity while nothing is known. */
  get tokens(): number {
    const { provider, contextSize, maxTokens = 0 } = this.model.settings;
    if (provider !== "ollama")
      return Math.min(
        this.#learnt,
        contextSize ?? (maxTokens >= AUTODEV_CONTEXT_SIZE ? maxTokens : Infinity),
      );
    const served = this.#ollama ? (this.#ollama.size ?? contextSize) : undefined;
    return Math.min(this.#learnt, contextSize ?? Infinity, served ?? OLLAMA_CONTEXT_SIZE);
  }

  /** For people to see, so neither an assumption nor a guess. */
  get known(): number | undefined {
    return this.#ollama?.size ? this.tokens : this.model.settings.contextSize;
  }

  /** What a request may take. The rest is for the answer. */
  get forRequest(): number {
    const { tokens } = this;
    const answerShare = Math.min(0.5, Math.max(0.2, (this.model.quirks.maxTokens ?? 0) / tokens));
    return Math.floor(tokens * (1 - answerShare));
  }

  /** Replaces an assumption by the facts, before anything is left out because of it. Says whether it asked. */
  async confirm(signal: AbortSignal): Promise<boolean> {
    if (this.model.settings.provider !== "ollama" || this.#ollama) return false;
    this.#ollama = { size: await askOllama(this.model.settings, signal) };
    return true;
  }

  /** Ollama may have been restarted with another size. */
  doubt(): void {
    this.#ollama = undefined;
  }

  /** `refused` is our estimate of the request that did not fit. */
  learn({ statedSize }: ModelFailure, refused: number): void {
    const isNews = statedSize !== undefined && statedSize < this.tokens;
    this.#learnt = isNews
      ? statedSize
      : Math.min(this.tokens, Math.max(SMALLEST_GUESS, Math.floor(refused * 0.6)));
  }
}
