import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { Caller } from "../../kernel/caller";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { Approvals, Decision } from "../approvals/plugin";
import type { Services } from "../services";
import { type ChatRecord, ChatRow } from "./chat-row";
import { type Engine, EngineError, type EngineSession, type Question } from "./engine";
import type { Engines } from "./engines";
import { type ChatInfo, chatResource } from "./schemas";
import { Timeline, TIMELINE_LIMIT } from "./timeline";

const MAX_TITLE_LENGTH = 60;

export interface ChatEnvironment {
  context: PluginContext<Services>;
  engines: Engines;
  approvals: Approvals;
  openSession(chat: Chat, engine: Engine): Promise<EngineSession>;
  nameOf(userId: string): string;
  mayRun(userId: string): boolean;
  onListChange(chatId: string): void;
}

/** One conversation. It has at most one turn at a time, which goes on whether or not anyone is watching. */
export class Chat {
  /** `item` with an index and whether only its text grew, `info`, and `removed`. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly row: ChatRow;
  lastActivity = Date.now();
  #timeline?: Promise<Timeline>;
  #session?: { engine: Engine; opening: Promise<EngineSession> };
  #turn?: { abort: AbortController; done: Promise<void> };
  #questions = 0;
  #isReserved = false;
  #closing: Promise<void> = Promise.resolve();

  constructor(
    readonly id: string,
    readonly ownerId: string,
    public record: ChatRecord,
    readonly environment: ChatEnvironment,
  ) {
    this.row = new ChatRow(this, environment.context.services.database, environment.context.log);
  }

  get info(): ChatInfo {
    const { title, engineId, directory, shared, autoApprove, state, updatedTime } = this.record;
    return {
      chat_id: this.id,
      title: title || "New chat",
      engine_id: engineId,
      working_directory: directory,
      state: this.#questions > 0 ? "waiting" : state,
      owner: { user_id: this.ownerId, name: this.environment.nameOf(this.ownerId) },
      shared,
      auto_approve: autoApprove,
      updated_time: updatedTime,
    };
  }

  isVisibleTo({ user_id, kind }: Caller): boolean {
    return kind === "person" && (this.record.shared || user_id === this.ownerId);
  }

  timeline(): Promise<Timeline> {
    const { services, log } = this.environment.context;
    this.#timeline ??= Timeline.load(
      { database: services.database, chatId: this.id, log, isDeleted: () => this.row.isDeleted },
      (index, appended) => {
        this.lastActivity = Date.now();
        this.changes.emit("item", index, appended);
      },
    );
    return this.#timeline;
  }

  /** Undefined if no session is open. */
  async session(): Promise<EngineSession | undefined> {
    return this.#session?.opening.catch(() => undefined);
  }

  /** Opens a session if there is none. */
  connect(): Promise<EngineSession> {
    this.lastActivity = Date.now();
    return this.#sessionWith(this.#engine());
  }

  /** For what has happened already, which is shown at once and stored as soon as can be. */
  set(changes: Partial<ChatRecord>): Promise<void> {
    this.#apply(changes);
    return this.row.writeSoon();
  }

  /** For what a caller asks, which happens only if it can be stored. */
  commit(changes: Partial<ChatRecord>): Promise<void> {
    return this.row.write(changes, () => this.#apply(changes));
  }

  /** Resolves once the message is stored. The answer comes in the background. */
  async send(text: string, mentions: string[], by: Caller): Promise<void> {
    const timeline = await this.timeline();
    this.requireIdle();
    if (timeline.isFull)
      throw new PortholeError("too_large", `This chat has reached ${TIMELINE_LIMIT}. Start a new one.`);
    const engine = this.#engine();
    const message = { text, by: by.name, mentions: mentions.length > 0 ? mentions : undefined };
    const index = await this.#exclusively(() => timeline.addStored({ kind: "user", ...message }));
    const title =
      this.record.title ||
      Array.from(text.trim().split("\n", 1).join("")).slice(0, MAX_TITLE_LENGTH).join("");
    const started = this.#begin(engine, timeline, (session, signal) =>
      session.prompt({ text, mentions, index }, signal),
    );
    await Promise.all([started, this.set({ title }), timeline.flush()]);
  }

  async authenticate(methodId: string): Promise<void> {
    const timeline = await this.timeline();
    this.requireIdle();
    const engine = this.#engine();
    await this.#begin(engine, timeline, async (session, signal) => session.authenticate?.(methodId, signal));
  }

  /** Resolves once the turn is over. */
  async cancel(): Promise<void> {
    this.#turn?.abort.abort();
    await this.#turn?.done;
  }

  async update(
    changes: Partial<Pick<ChatRecord, "title" | "shared" | "autoApprove" | "engineId">>,
  ): Promise<void> {
    const { engineId = this.record.engineId } = changes;
    if (engineId === this.record.engineId) return this.commit(changes);
    const [timeline, { name }] = [await this.timeline(), this.environment.engines.get(engineId)];
    this.requireIdle();
    await this.#exclusively(async () => {
      // First, so that the old engine's last words cannot end up among the new one's controls.
      await this.closeSession();
      await this.commit({ ...changes, conversationId: undefined, controls: {}, state: "idle" });
    });
    if (timeline.items.length > 0) timeline.add({ kind: "switch", text: `Switched to ${name}.` });
    await timeline.flush();
  }

  async ask(question: Question, asker: Caller, cancelled?: AbortSignal): Promise<Decision> {
    const { needsPerson, ...request } = question;
    const option = request.options?.find(({ kind }) => kind === "allow_once");
    if (this.record.autoApprove && !needsPerson && (option || !request.options)) {
      this.environment.context.dispatcher.report({
        action: "approval",
        door: "chat",
        caller: asker,
        outcome: "ok",
        details: { tool: request.tool, about: chatResource(this.id), decision: "automatic" },
      });
      return { allowed: true, option };
    }

    // Outside a turn there is nothing that a yes could carry on.
    const signal = AbortSignal.any([
      this.#turn?.abort.signal ?? AbortSignal.abort(),
      ...(cancelled ? [cancelled] : []),
    ]);
    if (signal.aborted) return { allowed: false };
    const rules = {
      about: chatResource(this.id),
      patient: true,
      mayDecide: (person: Caller) => this.isVisibleTo(person),
    };
    const decision = this.environment.approvals.ask(
      { ...request, ...rules },
      { caller: asker, door: "chat", signal },
    );
    this.#questions += 1;
    this.#announce(true);
    return decision.finally(() => {
      this.#questions -= 1;
      this.#announce(true);
    });
  }

  /** Ends the agent's process and token. The next message starts them again. */
  closeSession(options = { keepRuns: false }): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    if (!session) return this.#closing;
    const close = async (): Promise<void> => {
      await (await session.opening.catch(() => undefined))?.close(options);
      this.environment.context.services.credentials.endWhere(({ id }) => id === this.id);
      this.environment.engines.report(session.engine.id, this.id, { status: "disconnected" });
      await this.set({ hasSession: false });
    };
    this.#closing = this.#closing
      .then(close)
      .catch((error: unknown) =>
        this.environment.context.log.error({ err: error }, "An agent did not close"),
      );
    return this.#closing;
  }

  /** Gives back the agent and the memory of a chat that nothing has used for a while. */
  async restIfIdle(idleMs: number): Promise<void> {
    const isIdle = (): boolean => !this.#turn && Date.now() - this.lastActivity > idleMs;
    if (!this.#timeline || (await this.session())?.isBusy?.() || !isIdle()) return;
    await this.closeSession();
    await this.flush();
    if (isIdle() && !this.#session && this.changes.listenerCount("item") === 0) this.#timeline = undefined;
  }

  /** For the server's end. A turn that is cut off stays `working` on disk, and the next server says so. */
  async suspend(): Promise<void> {
    const turn = this.#turn;
    this.#turn = undefined;
    const closing = this.closeSession({ keepRuns: true });
    turn?.abort.abort();
    await Promise.all([closing, turn?.done]);
    await this.flush();
  }

  async flush(): Promise<void> {
    await (await this.#timeline)?.flush();
    await this.row.drained();
  }

  requireIdle(): void {
    if (this.#turn || this.#isReserved)
      throw new PortholeError("conflict", "The agent is still working. Wait for it, or stop it first.");
  }

  #begin(
    engine: Engine,
    timeline: Timeline,
    work: (session: EngineSession, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const abort = new AbortController();
    const stopIfFull = (): void => (timeline.isFull ? abort.abort() : undefined);
    const run = async (): Promise<void> => {
      let failure: unknown;
      this.changes.on("item", stopIfFull);
      try {
        await work(await this.#sessionWith(engine), abort.signal);
      } catch (error) {
        if (!abort.signal.aborted) failure = error;
      }
      this.changes.off("item", stopIfFull);
      if (this.#turn?.abort !== abort) return;

      if (timeline.isFull)
        failure = new EngineError(
          `This chat has reached ${TIMELINE_LIMIT}, so the agent was stopped. Start a new one.`,
        );
      if (failure || abort.signal.aborted) timeline.cancelUnfinished();
      if (failure)
        timeline.add({
          kind: "error",
          text: messageOf(failure),
          output: failure instanceof EngineError ? failure.output : undefined,
        });
      else if (abort.signal.aborted) timeline.add({ kind: "notice", text: "Stopped." });
      abort.abort();
      this.#turn = undefined;
      await Promise.all([
        timeline.flush(),
        this.set({ state: failure ? "error" : "idle", updatedTime: Date.now() }),
      ]);
    };
    this.lastActivity = Date.now();
    this.#turn = { abort, done: run() };
    return this.set({ state: "working", updatedTime: Date.now() });
  }

  #sessionWith(engine: Engine): Promise<EngineSession> {
    if (!isDeepStrictEqual(this.#session?.engine.settings, engine.settings))
      void this.closeSession({ keepRuns: true });
    const session = (this.#session ??= {
      engine,
      opening: this.#closing.then(() => this.environment.openSession(this, engine)),
    });
    session.opening.catch(() => (this.#session === session ? this.closeSession() : undefined));
    return session.opening;
  }

  #engine(): Engine {
    if (this.environment.mayRun(this.ownerId)) return this.environment.engines.get(this.record.engineId);
    throw new PortholeError(
      "forbidden",
      "This chat's owner may no longer run things. Start a chat of your own.",
    );
  }

  /** No turn can begin meanwhile. */
  async #exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isReserved = true;
    return work().finally(() => (this.#isReserved = false));
  }

  #apply(changes: Partial<ChatRecord>): void {
    const before = this.info;
    this.record = { ...this.record, ...changes };
    this.#announce(!isDeepStrictEqual(before, this.info));
  }

  #announce(isListed: boolean): void {
    this.changes.emit("info");
    if (isListed) this.environment.onListChange(this.id);
  }
}
