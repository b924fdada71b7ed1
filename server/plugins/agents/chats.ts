import { readdir, rm } from "node:fs/promises";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { PluginContext } from "../../kernel/plugin";
import { isWithin, realAsFarAsItExists } from "../../system/paths";
import type { Approvals } from "../approvals/plugin";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { REMOVED_PERSON } from "../team/plugin";
import { Chat, type ChatEnvironment } from "./chat";
import type { ChatRecord } from "./chat-row";
import type { Engines } from "./engines";
import { openSession } from "./host";
import { type AgentEvent, chatResource, type Worktree } from "./schemas";
import { addWorktree, removeWorktree } from "./worktree";

const STOP_GRACE_SECONDS = 2;
const SHORT_ID_LENGTH = 6;

/** Every chat. Their timelines are loaded when they are used. */
export class Chats {
  readonly #chats = new Map<string, Chat>();
  readonly #environment: ChatEnvironment;
  #users = new Map<string, { name: string; role: string }>();

  constructor(
    private readonly context: PluginContext<Services>,
    private readonly engines: Engines,
    approvals: Approvals,
  ) {
    this.#environment = {
      context,
      engines,
      approvals,
      openSession,
      nameOf: (userId) => this.#users.get(userId)?.name ?? REMOVED_PERSON,
      mayRun: (userId) => (this.#users.get(userId)?.role ?? "viewer") !== "viewer",
      onListChange: (id) =>
        context.publish({
          type: "chat.changed",
          resource: chatResource(id),
          audience: { role: "viewer", peopleOnly: true },
          data: null,
        } satisfies AgentEvent),
      onTurnBegin: ({ recorder }) => {
        for (const other of this.all()) recorder.meet(other.recorder);
      },
    };
  }

  async load(): Promise<void> {
    const { database, credentials } = this.context.services;
    credentials.endWhere(({ type }) => type === "chat");
    for (const { id, ownerId, record } of await database.chat.findMany()) {
      const chat = new Chat(id, ownerId, JSON.parse(record) as ChatRecord, this.#environment);
      this.#chats.set(id, chat);
      void chat.recorder.recover().then(() => chat.recorder.rest());
      if (chat.record.state !== "working") continue;
      const timeline = await chat.timeline();
      timeline.cancelUnfinished();
      timeline.add({
        kind: "error",
        text: "The server stopped during this turn. Send a message to carry on.",
      });
      await Promise.all([timeline.flush(), chat.queue.hold(), chat.set({ state: "error" })]);
    }
    await this.#removeStrayFolders();
    await this.followUsers();
  }

  /** Ends the agents that outlived an earlier server. */
  async cleanUpWith(cleanUp: (chatId: string) => Promise<void>): Promise<void> {
    const left = this.all().filter(({ record }) => record.hasSession);
    await Promise.all(left.map((chat) => cleanUp(chat.id).then(() => chat.set({ hasSession: false }))));
  }

  /** A person's private chats go with them, and their agents stop if they may no longer run things. */
  async followUsers(): Promise<void> {
    const users = await this.context.services.users.list();
    this.#users = new Map(users.map((user) => [user.id, user]));
    for (const chat of this.all()) {
      if (!this.#environment.mayRun(chat.ownerId)) await this.#stop(chat);
    }
    for (const chat of this.all()) {
      if (!this.#users.has(chat.ownerId) && !chat.record.shared) await this.remove(chat);
    }
  }

  all(): Chat[] {
    return [...this.#chats.values()];
  }

  /** Whoever may see it. */
  infoOf(id: string): Chat["info"] | undefined {
    return this.#chats.get(id)?.info;
  }

  /** Someone else's private chat is as if it did not exist. */
  get(id: string, caller: Caller): Chat {
    const chat = this.#chats.get(id);
    if (chat?.isVisibleTo(caller)) return chat;
    throw new PortholeError("not_found", `There is no chat with the id ${JSON.stringify(id)}.`, {
      hint: "See agent_list_chats.",
      forPeople: "There is no such chat. It may have been deleted.",
    });
  }

  /** With `inWorktree`, it works in a new worktree of the repository that `source` is in. */
  async create(
    engineId: string,
    source: string,
    owner: Caller,
    inWorktree?: { branch?: string },
  ): Promise<Chat> {
    this.engines.get(engineId);
    const id = newId();
    const parent = this.context.services.home.path("worktrees");
    const { directory = source, worktree } = inWorktree
      ? await addWorktree(source, { ...inWorktree, parent, id: id.slice(0, SHORT_ID_LENGTH) })
      : {};
    const record: ChatRecord = {
      version: 1,
      title: "",
      engineId,
      directory,
      worktree,
      shared: false,
      autoApprove: false,
      state: "idle",
      updatedTime: Date.now(),
      hasSession: false,
      controls: {},
    };
    const chat = new Chat(id, owner.user_id, record, this.#environment);
    await chat.commit({}).catch(async (error: unknown) => {
      if (worktree) await removeWorktree(worktree);
      throw error;
    });
    this.#chats.set(chat.id, chat);
    this.#environment.onListChange(chat.id);
    return chat;
  }

  /** The latest first. A query is looked for in titles and in what was said. */
  async list(caller: Caller, query = ""): Promise<Chat[]> {
    const visible = this.all().filter((chat) => chat.isVisibleTo(caller));
    const wanted = query.trim().toLowerCase();
    const found = wanted ? await this.#saying(wanted, visible, caller) : undefined;
    const matching = visible.filter(
      ({ id, record }) => !found || found.has(id) || record.title.toLowerCase().includes(wanted),
    );
    return matching.toSorted((a, b) => b.record.updatedTime - a.record.updatedTime);
  }

  /** Resolves with its worktree, if that has to stay. */
  async remove(chat: Chat): Promise<(Worktree & { reason: string }) | undefined> {
    await chat.row.delete();
    this.#chats.delete(chat.id);
    chat.changes.emit("removed");
    this.#environment.onListChange(chat.id);
    await this.#stop(chat);
    await chat.recorder.rest();
    await rm(chat.folder, { recursive: true, force: true });
    const { worktree } = chat.record;
    if (!worktree) return undefined;
    const reason = this.#userOf(worktree) ?? (await removeWorktree(worktree));
    return reason === undefined ? undefined : { ...worktree, reason };
  }

  #userOf({ path }: Worktree): string | undefined {
    const isInside = (folder: string): boolean => isWithin(realAsFarAsItExists(folder), path);
    const runs = this.context.use(processesPlugin).alive();
    if (runs.some(({ info }) => isInside(info.working_directory))) return "Something still runs in it.";
    return this.all().some(({ record }) => isInside(record.directory))
      ? "Another chat works in it."
      : undefined;
  }

  /** Those of chats that an earlier server was deleting when it stopped. */
  async #removeStrayFolders(): Promise<void> {
    const { home } = this.context.services;
    for (const id of await readdir(home.path("chats")).catch(() => []))
      if (!this.#chats.has(id)) await rm(home.path("chats", id), { recursive: true, force: true });
  }

  /** Ends its turn, its agent and its terminals, with those that an earlier agent or server left. */
  async #stop(chat: Chat): Promise<void> {
    await Promise.all([chat.stop(), chat.session.close()]);
    const processes = this.context.use(processesPlugin);
    const left = processes
      .alive()
      .filter(({ state: { label } }) => label.managedBy?.type === "chat" && label.managedBy.id === chat.id);
    const manner = { force: false, graceSeconds: STOP_GRACE_SECONDS };
    await Promise.all(left.map((run) => processes.stop(run, manner, run.info.started_by)));
  }

  async #saying(text: string, chats: Chat[], { role }: Caller): Promise<Set<string>> {
    await Promise.all(chats.map((chat) => chat.flush()));
    // A class for each letter, since SQLite itself knows the cases of ASCII alone.
    const glob = Array.from(text, (letter) =>
      letter === "]" || letter === "^" ? letter : `[${letter}${letter.toUpperCase()}]`,
    ).join("");
    // A viewer must not find out by searching what is masked in a tool call.
    const skipped = role === "viewer" ? "tool_call" : "";
    const rows = await this.context.services.database.$queryRaw<{ id: string }[]>`
      SELECT value AS id FROM json_each(${JSON.stringify(chats.map(({ id }) => id))}) AS chat
      WHERE EXISTS (SELECT 1 FROM ChatItem WHERE chatId = chat.value AND item ->> 'kind' <> ${skipped} AND item ->> 'text' GLOB ${`*${glob}*`})`;
    return new Set(rows.map(({ id }) => id));
  }
}
