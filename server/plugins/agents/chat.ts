import { EventEmitter } from "node:events";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { PluginContext } from "../../kernel/plugin";
import type { Approvals } from "../approvals/plugin";
import type { Services } from "../services";
import { ChangeRecorder } from "./changes/recorder";
import { ChangeStore } from "./changes/store";
import { ChatQuestions } from "./chat-questions";
import { ChatQueue } from "./chat-queue";
import { type ChatRecord, ChatRow } from "./chat-row";
import { ChatSession } from "./chat-session";
import { ChatTurns } from "./chat-turns";
import type { Engine, EngineSession } from "./engine";
import type { Engines } from "./engines";
import { ChatImages, type Upload } from "./images";
import type { ChatInfo, QueuedMessage, StoredImage } from "./schemas";
import { Timeline, TIMELINE_LIMIT } from "./timeline";

const MAX_TITLE_LENGTH = 60;
const MAX_IMAGES_IN_A_CHAT = 500;

export interface NewMessage {
  text: string;
  /** From the chat's directory. */
  mentions: string[];
  uploads: Upload[];
}

export interface ChatEnvironment {
  context: PluginContext<Services>;
  engines: Engines;
  approvals: Approvals;
  openSession(chat: Chat, engine: Engine): Promise<EngineSession>;
  nameOf(userId: string): string;
  mayRun(userId: string): boolean;
  onListChange(chatId: string): void;
  /** It has taken its snapshot of the files. */
  onTurnBegin(chat: Chat): void;
}

/** One conversation: its record, its timeline, and what people ask of it. */
export class Chat {
  /** `item` with an index and whether only its text grew, `info`, and `removed`. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly row: ChatRow;
  readonly queue: ChatQueue = new ChatQueue(this);
  readonly turns: ChatTurns = new ChatTurns(this, (hasFailed) => this.queue.afterTurn(hasFailed));
  readonly images: ChatImages;
  readonly session: ChatSession;
  readonly questions: ChatQuestions;
  readonly recorder: ChangeRecorder;
  /** In Porthole's home, for what is not in the database. */
  readonly folder: string;
  lastActivity = Date.now();
  #timeline?: Promise<Timeline>;

  constructor(
    readonly id: string,
    readonly ownerId: string,
    public record: ChatRecord,
    readonly environment: ChatEnvironment,
  ) {
    const { services, dispatcher, log } = environment.context;
    this.row = new ChatRow(this, services.database, log);
    this.questions = new ChatQuestions(this, environment.approvals, dispatcher, () => this.#announce(true));
    this.folder = services.home.path("chats", id);
    this.images = new ChatImages(join(this.folder, "images"));
    this.recorder = new ChangeRecorder(new ChangeStore(join(this.folder, "changes")), {
      directory: record.directory,
      home: services.home.root,
      log,
      timeline: () => this.timeline(),
      onBegin: () => environment.onTurnBegin(this),
    });
    const afterClose = (engine: Engine): Promise<void> => {
      services.credentials.endWhere((credential) => credential.id === id);
      environment.engines.report(engine.id, id, { status: "disconnected" });
      return this.set({ hasSession: false });
    };
    this.session = new ChatSession((engine) => environment.openSession(this, engine), afterClose, log);
  }

  get info(): ChatInfo {
    const { title, engineId, directory, worktree, shared, autoApprove, state, updatedTime } = this.record;
    return {
      chat_id: this.id,
      title: title || "New chat",
      engine_id: engineId,
      working_directory: directory,
      worktree,
      state: this.questions.unanswered > 0 ? "waiting" : state,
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

  /** Opens a session if there is none. */
  connect(): Promise<EngineSession> {
    this.lastActivity = Date.now();
    return this.session.connect(this.#engine());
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

  /** Resolves once the message is stored, with its id if it is queued. The answer comes in the background. */
  async send({ text, mentions, uploads }: NewMessage, by: Caller): Promise<string | undefined> {
    this.#engine();
    if (uploads.length > 0) {
      if ((await this.allImages()).length + uploads.length > MAX_IMAGES_IN_A_CHAT)
        throw new PortholeError(
          "too_large",
          `A chat may have ${MAX_IMAGES_IN_A_CHAT} images. Start a new one.`,
        );
      await this.requireImageSupport();
    }
    const message = {
      text,
      mentions: mentions.map((path) => resolve(this.record.directory, path)),
      by: by.name,
    };
    const deliver = async (images: StoredImage[]): Promise<string | undefined> => {
      if (this.row.isDeleted) throw new PortholeError("not_found", "The chat has been deleted.");
      if (!this.turns.isBusy) return void (await this.beginTurn({ ...message, images }));
      const message_id = newId();
      await this.queue.add({ ...message, images, message_id, user_id: by.user_id, held: false });
      return message_id;
    };
    return this.turns.inOrder(() => this.images.saveFor(uploads, deliver));
  }

  /** Call it in the order of the turns, while there is none. */
  async beginTurn({
    text,
    mentions,
    images,
    by,
  }: Pick<QueuedMessage, "text" | "mentions" | "images" | "by">): Promise<void> {
    const timeline = await this.timeline();
    if (timeline.isFull)
      throw new PortholeError("too_large", `This chat has reached ${TIMELINE_LIMIT}. Start a new one.`);
    this.#engine();
    const index = await timeline.addStored({
      kind: "user",
      text,
      by,
      mentions: mentions.length > 0 ? mentions : undefined,
      images: images.length > 0 ? images : undefined,
    });
    const title =
      this.record.title ||
      Array.from(text.trim().split("\n", 1).join("")).slice(0, MAX_TITLE_LENGTH).join("");
    const started = this.turns.begin(timeline, (signal) =>
      this.recorder.around(index, signal, async () => {
        signal.throwIfAborted();
        await (await this.connect()).prompt({ text, mentions, index }, signal);
      }),
    );
    await Promise.all([started, this.set({ title }), timeline.flush()]);
  }

  /** It may have to start the agent, which alone knows. */
  async requireImageSupport(): Promise<void> {
    const session = (this.turns.isBusy && (await this.session.current())) || (await this.connect());
    // An engine that cannot start says so in its turn, and the message is then kept in the chat.
    if ((await session.takesImages?.().catch(() => true)) ?? true) return;
    throw new PortholeError(
      "invalid_input",
      `${this.#engine().name} does not take images, so nothing was sent. Remove them, or choose another engine.`,
    );
  }

  async allImages(): Promise<StoredImage[]> {
    return [...(await this.timeline()).items, ...this.queue.messages].flatMap(({ images }) => images ?? []);
  }

  /** Ends the turn, and holds the messages that were to follow it. */
  async stop(): Promise<void> {
    const steps = [this.turns.cancel()];
    // The next turn may have been on its way.
    await this.turns.inOrder(() => void steps.push(this.queue.hold(), this.turns.cancel()));
    await Promise.all(steps);
  }

  authenticate(methodId: string): Promise<void> {
    return this.turns.whileIdle(async () => {
      this.#engine();
      await this.turns.begin(await this.timeline(), async (signal) =>
        (await this.connect()).authenticate?.(methodId, signal),
      );
    });
  }

  async update(
    changes: Partial<Pick<ChatRecord, "title" | "shared" | "autoApprove" | "engineId">>,
  ): Promise<void> {
    const { engineId = this.record.engineId } = changes;
    if (engineId === this.record.engineId) return this.commit(changes);
    const [timeline, { name }] = [await this.timeline(), this.environment.engines.get(engineId)];
    await this.turns.whileIdle(async () => {
      // First, so that the old engine's last words cannot end up among the new one's controls.
      await this.session.close();
      await this.commit({ ...changes, conversationId: undefined, controls: {}, state: "idle" });
    });
    if (timeline.items.length > 0) timeline.add({ kind: "switch", text: `Switched to ${name}.` });
    await timeline.flush();
  }

  /** Gives back the agent and the memory of a chat that nothing has used for a while. */
  async restIfIdle(idleMs: number): Promise<void> {
    const isIdle = (): boolean => !this.turns.isBusy && Date.now() - this.lastActivity > idleMs;
    if (!this.#timeline || (await this.session.current())?.isBusy?.() || !isIdle()) return;
    await Promise.all([this.session.close(), this.recorder.rest()]);
    await this.flush();
    if (isIdle() && !this.session.isOpen && this.changes.listenerCount("item") === 0)
      this.#timeline = undefined;
  }

  /** For the server's end. */
  async suspend(): Promise<void> {
    await Promise.all([this.session.close({ keepRuns: true }), this.turns.abandon()]);
    await this.recorder.rest();
    await this.flush();
  }

  async flush(): Promise<void> {
    await (await this.#timeline)?.flush();
    await this.row.drained();
  }

  #engine(): Engine {
    if (this.environment.mayRun(this.ownerId)) return this.environment.engines.get(this.record.engineId);
    throw new PortholeError(
      "forbidden",
      "This chat's owner may no longer run things. Start a chat of your own.",
    );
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
