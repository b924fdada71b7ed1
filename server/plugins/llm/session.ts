import { clipped } from "../../../shared/clipped";
import type { Dispatcher } from "../../kernel/dispatcher";
import { newId } from "../../kernel/ids";
import type { ToolDescription } from "../../kernel/tool";
import type { ChatHost, EngineSession, Message, ModelSettings } from "../agents/plugin";
import { type Answer, ask, callsOf } from "./answer";
import { Conversation, type Draft } from "./conversation";
import { noticeOf } from "./endings";
import { ModelFailure } from "./failures";
import type { Reader } from "./history";
import { storeStep } from "./memo";
import { Quirks } from "./quirks";
import type { Image } from "./results";
import { runCall, type Toolbox } from "./tool-calls";

/** Images are costly and soon out of date, so only those of the latest results are sent. */
const RESULTS_WITH_IMAGES = 3;
const MAX_TRIES = 8;

export interface ModelSetup {
  settings: ModelSettings;
  dispatcher: Dispatcher;
  maxSteps: () => number;
}

/** The built-in engine. The timeline is its memory: all that it holds itself can be learnt again, or done without. */
export class LlmSession implements EngineSession {
  readonly #model: Reader;
  readonly #conversation: Conversation;
  /** By the index of the call's item. */
  readonly #resultImages = new Map<number, Image[]>();

  constructor(
    private readonly setup: ModelSetup,
    private readonly host: ChatHost,
  ) {
    this.#model = {
      settings: setup.settings,
      quirks: new Quirks(setup.settings),
      imagesOf: async (item) => this.#resultImages.get(item.index) ?? host.imagesOf(item),
    };
    this.#conversation = new Conversation(this.#model, host);
  }

  async prompt(_message: Message, signal: AbortSignal): Promise<void> {
    const maxSteps = this.setup.maxSteps();
    this.#conversation.size.doubt();
    try {
      for (let steps = 0; steps < maxSteps; steps += 1) if (!(await this.#step(signal))) return;
      this.#notice(`It stopped at the limit of ${maxSteps} steps. Send a message to let it go on.`);
    } catch (error) {
      if (error instanceof ModelFailure) this.host.report("error", error.message);
      throw error;
    }
  }

  async close(): Promise<void> {}

  /** One answer and its calls. Says whether the model has results to look at. */
  async #step(signal: AbortSignal): Promise<boolean> {
    const { host } = this;
    const { settings, dispatcher } = this.setup;
    const catalog = dispatcher.describeTools(host.callContext(signal).caller);
    const { answer, start, notice } = await this.#answer(catalog, signal);
    if (notice) {
      this.#notice(notice);
      return false;
    }

    const onResult = storeStep(host.timeline, settings, answer, start);
    const box: Toolbox = {
      name: settings.name,
      host,
      dispatcher,
      catalog,
      signal,
      resultTokens: () => this.#conversation.resultTokens(catalog, signal),
      keepImages: (index, images) => {
        this.#resultImages.set(index, images);
        for (const old of [...this.#resultImages.keys()].slice(0, -RESULTS_WITH_IMAGES))
          this.#resultImages.delete(old);
      },
    };
    const calls = callsOf(answer);
    for (const call of calls) await runCall(call, box, onResult);
    signal.throwIfAborted();
    return calls.length > 0;
  }

  /** Asks until the provider takes the request, or nothing is left to try. `start` is the answer's first item. */
  async #answer(
    catalog: ToolDescription[],
    signal: AbortSignal,
  ): Promise<{ answer: Answer; start: number; notice?: string }> {
    const { timeline } = this.host;
    const { imagesFrom } = this.#model.quirks;
    let hasToldOfCut = false;
    for (let tries = 1; ; tries += 1) {
      const draft = await this.#conversation.fitted(catalog, signal);
      if (draft.isMessageCut && !hasToldOfCut) {
        hasToldOfCut = true;
        this.#notice(
          `Your message is too long for the context of ${this.setup.settings.name}, so its middle was left out.`,
        );
      }
      const [start, messageId] = [timeline.items.length, newId()];
      try {
        const answer = await ask(this.#model, draft.request, signal, (kind, text) =>
          timeline.append(kind, text, messageId),
        );
        this.#noteUsage(answer, draft);
        return { answer, start, notice: noticeOf(answer, this.setup.settings) };
      } catch (error) {
        const mayRetry =
          error instanceof ModelFailure && tries < MAX_TRIES && timeline.items.length === start;
        if (mayRetry && (await this.#mend(error, draft, catalog, signal))) continue;
        // If it fails without its images too, they were not the cause.
        this.#model.quirks.imagesFrom = imagesFrom;
        throw error;
      }
    }
  }

  /** Says whether the next request will differ from the one that was refused. */
  async #mend(
    failure: ModelFailure,
    refused: Draft,
    catalog: ToolDescription[],
    signal: AbortSignal,
  ): Promise<boolean> {
    const { quirks, settings } = this.#model;
    const now = this.host.timeline.items.length;
    const mayBeImages = refused.hasImages && failure.fault !== "other";
    const dropImages = (): boolean => {
      quirks.imagesFrom = now;
      this.#notice(
        `${settings.name} refused a request with an image, so it goes on without: ${clipped(failure.words, 300)}`,
      );
      return true;
    };
    if (mayBeImages && /image|too large/i.test(failure.words)) return dropImages();
    if (quirks.adaptHistory(failure, now)) return true;
    if (failure.fault === "overflow") {
      this.#conversation.size.learn(failure, refused.tokens);
      const draft = await this.#conversation.draft(catalog);
      if ((await this.#conversation.summarise(draft, signal)) || draft.tokens < refused.tokens) return true;
    }
    // Some providers do not say what it is that they refuse.
    return mayBeImages && dropImages();
  }

  #noteUsage({ usage }: Answer, draft: Draft): void {
    this.#conversation.noteCount(draft, usage?.inputTokens);
    this.host.report("connected");
    if (usage?.totalTokens)
      this.host.offer({ usage: { tokens: usage.totalTokens, context_size: this.#conversation.size.known } });
  }

  #notice(text: string): void {
    this.host.timeline.add({ kind: "notice", text });
  }
}
