import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";

/** What the model answers: text, tool calls, an HTTP error, or (with `stall`) text that never ends. */
export interface Reply {
  text?: string;
  calls?: { name: string; input: object; namespace?: string }[];
  status?: number;
  stall?: boolean;
  /** The events to stream instead, in the API's own form. */
  events?: object[];
  /** The connection is dropped after the events. */
  drop?: boolean;
  /** Answers in any other way. */
  respond?: (response: ServerResponse) => void;
}

const USAGE = { input: 10, output: 5 };

/** Each gives a reply as its API's stream of events, and as its single answer. */
const DIALECTS = {
  openai({ text = "", calls = [] }: Reply) {
    const tool_calls = calls.map(({ name, input }, index) => ({
      index,
      id: `call_${Math.random()}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls }) };
    const finish_reason = calls.length > 0 ? "tool_calls" : "stop";
    const usage = {
      prompt_tokens: USAGE.input,
      completion_tokens: USAGE.output,
      total_tokens: USAGE.input + USAGE.output,
    };
    const chunk = (choice, more = {}) => ({
      id: "c",
      object: "chat.completion.chunk",
      model: "m",
      choices: [{ index: 0, ...choice }],
      ...more,
    });
    return {
      events: [chunk({ delta: message }), chunk({ delta: {}, finish_reason }, { usage })],
      whole: chunk({ message, finish_reason }, { usage }),
    };
  },
  responses({ text = "", calls = [] }: Reply) {
    const message = { type: "message", id: `msg_${randomUUID()}`, role: "assistant", content: [] };
    const output = [
      ...(text ? [{ ...message, content: [{ type: "output_text", text }] }] : []),
      ...calls.map(({ input, ...tool }) => ({
        type: "function_call",
        call_id: `call_${randomUUID()}`,
        ...tool,
        arguments: JSON.stringify(input),
      })),
    ];
    const usage = {
      input_tokens: USAGE.input,
      output_tokens: USAGE.output,
      total_tokens: USAGE.input + USAGE.output,
    };
    const response = { id: `resp_${randomUUID()}`, output, usage };
    const writing = [
      { type: "response.output_item.added", item: message },
      { type: "response.output_text.delta", item_id: message.id, delta: text },
    ];
    const events = [
      ...(text ? writing : []),
      ...output.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response },
    ];
    return { events, whole: response, unfinished: writing };
  },
  google({ text = "", calls = [] }: Reply) {
    const parts = [
      ...(text ? [{ text }] : []),
      ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
    ];
    const usageMetadata = {
      promptTokenCount: USAGE.input,
      candidatesTokenCount: USAGE.output,
      totalTokenCount: USAGE.input + USAGE.output,
    };
    const answer = (content, more = {}) => ({
      candidates: [{ index: 0, content: { role: "model", parts: content }, ...more }],
      usageMetadata,
    });
    return {
      events: [answer(parts), answer([{ text: "" }], { finishReason: "STOP" })],
      whole: answer(parts, { finishReason: "STOP" }),
    };
  },
  anthropic({ text = "", calls = [] }: Reply) {
    const blocks = [
      [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ],
      ...calls.map(({ name, input }) => [
        { type: "tool_use", id: `t${Math.random()}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]),
    ];
    const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output };
    const message = { type: "message", id: "m", model: "m", role: "assistant", usage };
    const events = [
      { type: "message_start", message },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
    return { events, whole: { ...message, content: [{ type: "text", text }], stop_reason: "end_turn" } };
  },
};

/** A model on loopback that speaks the OpenAI, Anthropic and Google APIs. By default it gives `replies` in turn. */
export async function startModelServer(choose?: (body) => Reply) {
  const [requests, replies] = [[], [] as Reply[]];
  /** As Ollama, the models that it has loaded, and the context that it gives to one that it loads. */
  const ollama = { loaded: [] as string[], contextLength: 4096 };
  const server = createServer((request, response) => {
    if (request.url === "/api/ps") {
      const models = ollama.loaded.map((name) => ({ name, context_length: ollama.contextLength }));
      return response.end(JSON.stringify({ models }));
    }
    void json(request).then((body) => {
      const { url: path, headers } = request;
      if (path.includes(":countTokens")) return response.end('{"totalTokens": 10}');
      if (path === "/api/generate") return response.end(String(ollama.loaded.push(`${body.model}:latest`)));
      requests.push({ path, headers, body });
      const reply = choose?.(body) ?? replies.shift() ?? { text: "Nothing more." };
      if (reply.respond) return reply.respond(response);
      const dialect = path.includes("/models/")
        ? "google"
        : path.endsWith("/messages")
          ? "anthropic"
          : path.endsWith("/responses")
            ? "responses"
            : "openai";
      const { events, whole, unfinished = events.slice(0, 1) } = DIALECTS[dialect](reply);

      if (reply.status) {
        response.writeHead(reply.status, { "content-type": "application/json", "retry-after": "0.01" });
        return response.end(
          JSON.stringify({
            type: "error",
            error: { type: "error", code: reply.status, status: "ERROR", message: reply.text },
          }),
        );
      }
      if (!body.stream && !path.includes("stream"))
        return response.setHeader("content-type", "application/json").end(JSON.stringify(whole));
      response.setHeader("content-type", "text/event-stream");
      for (const event of reply.events ?? (reply.stall ? unfinished : events))
        response.write(`data: ${JSON.stringify(event)}\n\n`);
      if (reply.drop) return response.socket.end();
      return reply.stall ? undefined : response.end(dialect === "openai" ? "data: [DONE]\n\n" : "");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, requests, replies, ollama, [Symbol.dispose]: () => server.close().closeAllConnections() };
}
