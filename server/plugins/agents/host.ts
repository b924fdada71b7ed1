import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { Chat } from "./chat";
import type { ChatHost, Engine, EngineSession } from "./engine";
import { type AskOutside, ChatFiles } from "./files";

/** Gives an engine a token and its side of a chat. */
export async function openSession(chat: Chat, engine: Engine): Promise<EngineSession> {
  const { context, engines, approvals } = chat.environment;
  const { credentials, network } = context.services;
  const {
    id,
    ownerId: userId,
    record: { directory },
  } = chat;
  await chat.commit({ hasSession: true });
  // The token has the chat's id each time, so that the runs which the agent started stay its own.
  const { secret: token } = await credentials.create({
    id,
    type: "chat",
    kind: "agent",
    label: engine.name,
    userId,
  });
  approvals.fixProject(id, directory);
  const agent = (): Caller => {
    const caller = credentials.find(id)?.caller;
    if (caller) return caller;
    throw new PortholeError("unauthenticated", "The chat's token has ended.");
  };

  const caller = agent();
  const audit: ChatHost["audit"] = (action, details) =>
    context.dispatcher.report({ action, door: "chat", caller, session_id: id, outcome: "ok", details });

  const askOutside: AskOutside = async (action, path, content) => {
    const title = `${engine.name} wants to ${action} ${path}, outside the chat's directory`;
    const { allowed } = await chat.questions.ask(
      { tool: `${action}_outside`, title, content, needsPerson: true },
      agent(),
    );
    if (!allowed)
      throw new PortholeError("forbidden", `${path} is outside ${directory}, and no person allowed it.`);
  };
  const files = new ChatFiles(directory, askOutside, {
    before: (path) => chat.recorder.beforeWrite(path),
    after: (path) => audit("chat_write_file", { path }),
  });
  const host: ChatHost = {
    id,
    directory,
    token,
    files,
    audit,
    timeline: await chat.timeline(),
    imagesOf: (item) => chat.images.read(item.images),
    callContext: (signal) => ({
      caller: agent(),
      door: "chat",
      project: directory,
      baseUrl: network.url,
      request_id: newId(),
      session_id: id,
      metadata: {},
      signal,
    }),
    ask: (question, signal) => chat.questions.ask(question, agent(), signal),
    offer: (controls) => void chat.set({ controls: { ...chat.record.controls, ...controls } }),
    get options() {
      return chat.record.controls.options ?? [];
    },
    get conversationId() {
      return chat.record.conversationId;
    },
    set conversationId(conversationId) {
      void chat.set({ conversationId });
    },
    report: (status, problem) => engines.report(engine.id, id, { status, problem }),
  };
  return engine.open(host);
}
