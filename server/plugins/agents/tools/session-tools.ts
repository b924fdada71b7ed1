import { z } from "zod";
import { messageOf, PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import type { Chats } from "../chats";
import type { Engines } from "../engines";
import { chatId, chatState, engineId, engineInfo, engineTest, sessionHealth } from "../schemas";
import { forOperators, forReaders } from "./common";

const oneChat = z.strictObject({ chat_id: chatId });
const nothing = z.object({});

export const sessionTools = (chats: Chats, engines: Engines) => ({
  agent_list_engines: defineTool({
    ...forReaders,
    name: "agent_list_engines",
    description: "List the configured models, then the ACP agents, each with its connection status.",
    input: z.strictObject({}),
    output: z.object({ engines: z.array(engineInfo) }),
    // A problem may quote a command or an address.
    run: (_input, { caller }) => ({
      engines: engines
        .list()
        .map((info) => (caller.role === "viewer" ? { ...info, problem: undefined } : info)),
    }),
  }),

  agent_test_engine: defineTool({
    ...forOperators,
    name: "agent_test_engine",
    description: "Connect to an engine, and say what answered or what went wrong.",
    openWorld: true,
    input: z.strictObject({ engine_id: engineId }),
    output: engineTest,
    run: ({ engine_id }, { signal }) => engines.test(engine_id, signal),
  }),

  agent_set_option: defineTool({
    ...forOperators,
    name: "agent_set_option",
    description: "Set one of the options, such as the mode or the model, that a chat's agent offers.",
    input: oneChat.extend({
      option_id: z.string().max(200),
      value: z.union([z.string().max(500), z.boolean()]),
    }),
    output: nothing,
    async run({ chat_id, option_id, value }, { caller }) {
      const chat = chats.get(chat_id, caller);
      const option = chat.record.controls.options?.find(({ id }) => id === option_id);
      const fits = option?.choices
        ? option.choices.some(({ id }) => id === value)
        : typeof value === typeof option?.value;
      if (!fits)
        throw new PortholeError("invalid_input", "The agent does not offer that.", {
          hint: "See the controls in agent_get_timeline.",
        });
      // A database that refuses does so before the agent has been told.
      await chat.commit({});
      try {
        await (await chat.connect()).setOption?.(option_id, value);
      } catch (error) {
        throw new PortholeError("unavailable", messageOf(error));
      }
      await chat.flush();
      return {};
    },
  }),

  agent_authenticate: defineTool({
    ...forOperators,
    name: "agent_authenticate",
    description: "Sign a chat's agent in, by one of the methods that it offers. It returns at once.",
    openWorld: true,
    input: oneChat.extend({ method_id: z.string().max(200) }),
    output: nothing,
    run: ({ chat_id, method_id }, { caller }) =>
      chats
        .get(chat_id, caller)
        .authenticate(method_id)
        .then(() => ({})),
  }),

  agent_get_health: defineTool({
    ...forOperators,
    name: "agent_get_health",
    description: "Get the process, load, stderr and protocol log of a chat's agent.",
    effect: "read",
    input: oneChat,
    output: sessionHealth.extend({ state: chatState, last_activity_time: z.int() }),
    async run({ chat_id }, { caller }) {
      const chat = chats.get(chat_id, caller);
      const health = (await (await chat.session.current())?.health?.()) ?? { stderr: "", protocol_log: [] };
      return { ...health, state: chat.info.state, last_activity_time: chat.lastActivity };
    },
  }),

  agent_restart: defineTool({
    ...forOperators,
    name: "agent_restart",
    description:
      "End a chat's turn and its agent. The next message starts the agent again, with the conversation.",
    input: oneChat,
    output: nothing,
    async run({ chat_id }, { caller }) {
      const chat = chats.get(chat_id, caller);
      await Promise.all([chat.stop(), chat.session.close({ keepRuns: true })]);
      return {};
    },
  }),
});
