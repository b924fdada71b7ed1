import { z } from "zod";
import { withoutProbeOutput } from "../../../access/masking";
import { maskSecrets } from "../../../access/secret-values";
import { PortholeError } from "../../../kernel/errors";
import type { PluginContext } from "../../../kernel/plugin";
import { defineTool } from "../../../kernel/tool";
import { readHistory } from "../../../output/history";
import {
  namedProcess,
  processesPlugin,
  processId,
  programArgument,
  workingDirectory,
} from "../../processes/plugin";
import { logsPlugin } from "../../logs/plugin";
import type { Services } from "../../services";
import type { Chats } from "../chats";
import { findFiles } from "../files";
import {
  chatControls,
  chatId,
  chatInfo,
  chatState,
  engineId,
  queuedMessage,
  timelineItem,
  worktree,
} from "../schemas";
import { itemFor } from "../shown-item";
import { fenced } from "../transcript";
import { forOperators, forReaders } from "./common";
import { messageFields, messageFrom } from "./message-tools";

const FAILURE_TAIL_BYTES = 8 * 1024;
const oneChat = z.strictObject({ chat_id: chatId });
const nothing = z.object({});

export const chatTools = (chats: Chats, context: PluginContext<Services>) => ({
  agent_new_chat: defineTool({
    ...forOperators,
    name: "agent_new_chat",
    description: "Start a private chat, with a first message as agent_send takes it, or with none.",
    additive: true,
    openWorld: true,
    secretFields: ["text", "images"],
    input: z.strictObject({
      engine_id: engineId,
      working_directory: programArgument.optional(),
      worktree: z
        .boolean()
        .optional()
        .describe("Work in a new git worktree, made from the directory's HEAD."),
      branch: programArgument.min(1).max(200).optional().describe("A name for that worktree's new branch."),
      ...messageFields.shape,
    }),
    output: z.object({ chat_id: z.string(), working_directory: z.string(), worktree: worktree.optional() }),
    async run({ engine_id, working_directory, worktree: isApart, branch, ...fields }, { caller, project }) {
      if (branch !== undefined && !isApart)
        throw new PortholeError("invalid_input", "A branch is for a new worktree. Set worktree too.");
      const message = fields.text !== undefined || fields.images.length > 0 ? messageFrom(fields) : undefined;
      const directory = await workingDirectory(project, working_directory);
      const chat = await chats.create(engine_id, directory, caller, isApart ? { branch } : undefined);
      try {
        if (message) await chat.send(message, caller);
      } catch (error) {
        await chats.remove(chat);
        throw error;
      }
      return { chat_id: chat.id, working_directory: chat.record.directory, worktree: chat.record.worktree };
    },
  }),

  agent_get_timeline: defineTool({
    ...forReaders,
    name: "agent_get_timeline",
    description: "Get a chat's state, its items, oldest first, and its queued messages.",
    input: oneChat.extend({ offset: z.int().min(0).default(0).describe("The index to start from.") }),
    output: z.object({
      state: chatState,
      items: z.array(timelineItem),
      chat: chatInfo,
      controls: chatControls,
      queue: z.array(queuedMessage),
    }),
    async run({ chat_id, offset }, { caller }) {
      const chat = chats.get(chat_id, caller);
      const items = (await chat.timeline()).items.slice(offset).map((item) => itemFor(caller, item));
      const { info, record } = chat;
      // Only what is stored is told, so that a crash cannot take it back.
      await chat.flush();
      return { state: info.state, items, chat: info, controls: record.controls, queue: record.queue ?? [] };
    },
  }),

  agent_cancel: defineTool({
    ...forOperators,
    name: "agent_cancel",
    essential: true,
    description: "Stop the turn that is under way, and hold the queued messages. Returns once it is over.",
    input: oneChat,
    output: nothing,
    run: ({ chat_id }, { caller }) =>
      chats
        .get(chat_id, caller)
        .stop()
        .then(() => ({})),
  }),

  agent_list_chats: defineTool({
    ...forReaders,
    name: "agent_list_chats",
    description: "List the caller's chats and the team's, the latest first.",
    secretFields: ["query"],
    input: z.strictObject({
      query: z.string().max(200).optional().describe("Text in a title or a message."),
    }),
    output: z.object({ chats: z.array(chatInfo) }),
    run: async ({ query }, { caller }) => ({
      chats: (await chats.list(caller, query)).map(({ info }) => info),
    }),
  }),

  agent_update_chat: defineTool({
    ...forOperators,
    name: "agent_update_chat",
    description:
      "Rename one of the caller's chats, share it, switch its engine, or have it approve by itself.",
    secretFields: ["title"],
    input: oneChat.extend({
      title: z.string().trim().min(1).max(200).optional(),
      shared: z.boolean().optional().describe("The team can read it, and operators can take part."),
      auto_approve: z
        .boolean()
        .optional()
        .describe("Allows what the agent asks, except files outside the chat's directory."),
      engine_id: engineId.optional(),
    }),
    output: chatInfo,
    async run({ chat_id, ...changes }, { caller }) {
      const chat = chats.get(chat_id, caller);
      if (chat.ownerId !== caller.user_id)
        throw new PortholeError("forbidden", "Only a chat's owner may change it.");
      const {
        title = chat.record.title,
        shared = chat.record.shared,
        auto_approve: autoApprove = chat.record.autoApprove,
        engine_id: engineToUse = chat.record.engineId,
      } = changes;
      await chat.update({ title, shared, autoApprove, engineId: engineToUse });
      return chat.info;
    },
  }),

  agent_delete_chat: defineTool({
    ...forOperators,
    name: "agent_delete_chat",
    description:
      "Delete a chat, and stop its agent and its terminals. An admin may delete any of the team's.",
    input: oneChat,
    output: z.object({
      kept_worktree: worktree
        .extend({ reason: z.string() })
        .optional()
        .describe("Its worktree is removed only if nothing would be lost."),
    }),
    async run({ chat_id }, { caller }) {
      const chat = chats.get(chat_id, caller);
      if (chat.ownerId !== caller.user_id) context.dispatcher.authorise(caller, { role: "admin" });
      return { kept_worktree: await chats.remove(chat) };
    },
  }),

  agent_find_files: defineTool({
    ...forOperators,
    name: "agent_find_files",
    description: "Find files under a directory, to mention in a message.",
    effect: "read",
    input: z.strictObject({ directory: programArgument.optional(), query: z.string().max(200).default("") }),
    output: z.object({ paths: z.array(z.string()) }),
    run: async ({ directory, query }, { project }) => ({
      paths: await findFiles(await workingDirectory(project, directory), query, 20),
    }),
  }),

  agent_explain_failure: defineTool({
    ...forOperators,
    name: "agent_explain_failure",
    description: "Start a chat about a failed run, with its command and the end of its output.",
    additive: true,
    input: z.strictObject({ process_id: processId, engine_id: engineId }),
    output: z.object({ chat_id: z.string() }),
    resources: namedProcess,
    async run({ process_id, engine_id }, { caller, project, signal: cancelled }) {
      const run = await context.use(processesPlugin).get(process_id);
      const { name, working_directory, exit_code, signal, stop_cause, status } = run.info;
      // It goes to an agent, and to whomever the chat is shared with.
      const command = maskSecrets(run.info.command);
      const { blocks } = readHistory(run.log(), { direction: "backward", maxBytes: FAILURE_TAIL_BYTES });
      const ending =
        (stop_cause && withoutProbeOutput(stop_cause)) ??
        (exit_code === undefined ? `It is ${signal ?? status}.` : `It exited with code ${exit_code}.`);
      const cause = await context.use(logsPlugin).causeOf(process_id, cancelled);
      const text = [
        `Explain why process ${process_id} failed, and how to fix it. ${ending}`,
        fenced(command),
        ...(cause
          ? [`The likely cause, at offset ${cause.offset} of its output:`, fenced(cause.message)]
          : []),
        "The end of its output:",
        fenced(blocks.map((block) => block.text).join("")),
      ].join("\n\n");

      const directory = await workingDirectory(working_directory).catch(() => project);
      const chat = await chats.create(engine_id, directory, caller);
      await chat.set({ title: `Why did ${(name ?? command).slice(0, 40)} fail?` });
      await chat.send({ text, mentions: [], uploads: [] }, caller);
      return { chat_id: chat.id };
    },
  }),
});
