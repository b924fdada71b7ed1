import { randomUUID } from "node:crypto";
import { newChat } from "./chats";
import { type Reply, startModelServer } from "./model-server";
import type { Porthole } from "./porthole";

export const calling = (name: string, input: object = {}): Reply => ({ calls: [{ name, input }] });
export const refusing = (text: string, status = 400): Reply => ({ status, text });

/** A chunk of OpenAI's stream. */
export const chunk = (delta: object, finish_reason?: string) => ({
  choices: [{ index: 0, delta, finish_reason }],
});

export const toolCall = (index: number, name: string, text = "{}", more = {}) =>
  chunk({ tool_calls: [{ index, id: `id_${randomUUID()}`, function: { name, arguments: text }, ...more }] });

/** Anthropic's stream, from each block's start and deltas. */
export const anthropicEvents = (blocks: object[][], stop?: object) => [
  { type: "message_start", message: { id: "m", model: "m", usage: { input_tokens: 1 } } },
  ...blocks.flatMap(([content_block, ...deltas], index) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ]),
  ...(stop
    ? [{ type: "message_delta", delta: stop, usage: { output_tokens: 1 } }, { type: "message_stop" }]
    : []),
];

export const googleEvent = (parts: object[], more = {}) => ({
  candidates: [{ content: { role: "model", parts }, ...more }],
});

/** A chat that approves by itself, with a model of its own. `rule` may answer a request ahead of the `replies`. */
export async function modelChat(porthole: Porthole, settings: object, rule?: (body) => Reply | undefined) {
  const server = await startModelServer(rule);
  const name = randomUUID();
  await porthole.call("agent_save_model", { name, model: "m", base_url: server.url, ...settings });
  const chat = await newChat(porthole, `llm:${name}`);
  await chat.call("agent_update_chat", { auto_approve: true });
  return {
    ...server,
    chat,
    engine_id: `llm:${name}`,
    lastBody: () => server.requests.at(-1).body,
    /** Resolves with the items after the message. */
    async turn(text: string, replies: Reply[] = [], state = "idle") {
      server.replies.push(...replies);
      await chat.send(text);
      const { items } = await chat.until(state);
      return items.slice(items.findLastIndex(({ kind }) => kind === "user") + 1);
    },
  };
}
