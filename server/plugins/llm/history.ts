/** The conversation as one model takes it. */
import type { AssistantContent, ImagePart, ModelMessage, TextPart, ToolResultPart } from "ai";
import { isObject } from "../../../shared/json";
import { type TimelineItem, userText } from "../agents/plugin";
import { type Call, callsOf, type Model } from "./answer";
import type { Exchange, Reply, Result } from "./exchanges";
import { authorOf } from "./memo";
import { speaksOpenAi } from "./model";
import { type Image, IMAGE_MARK } from "./results";
import { shortened } from "./shortened";

const IMAGE_LEFT_OUT = "(An image was left out here. You cannot see it.)";
const SUMMARY_HEADING =
  "(A summary of this chat up to here, in place of messages that no longer fit. Go on from it, and do not repeat finished work.)";

export interface Reader extends Model {
  imagesOf(item: TimelineItem): Promise<Image[]>;
}

/** How many tokens an exchange's own text, or all its results, may take. */
type Allowance = (exchange: Exchange) => number;

/** The messages of each exchange. */
export function toMessages(
  exchanges: Exchange[],
  reader: Reader,
  allowance: Allowance,
): Promise<ModelMessage[][]> {
  let calls = 0;
  // Nine letters and digits, which is the one form that every provider takes.
  const newId = (): string => `call${String((calls += 1)).padStart(5, "0")}`;
  return Promise.all(
    exchanges.map(async (exchange): Promise<ModelMessage[]> => {
      const tokens = allowance(exchange);
      if (exchange.kind === "reply") return replyMessages(exchange, reader, tokens, newId);
      if (exchange.kind === "user")
        return [{ role: "user", content: await userParts(exchange.item, reader, tokens) }];
      const text = `${SUMMARY_HEADING}\n\n${shortened(exchange.item.summary ?? "", tokens)}`;
      return [{ role: "user", content: [{ type: "text", text }] }];
    }),
  );
}

/** Gemini and many local models want the roles to take turns. */
export function alternating(messages: ModelMessage[]): ModelMessage[] {
  const joined: ModelMessage[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role !== message.role || !Array.isArray(last.content) || !Array.isArray(message.content)) {
      joined.push(message);
      continue;
    }
    const parts = [...last.content, ...message.content];
    const [before, after] = parts.slice(last.content.length - 1);
    if (before?.type === "text" && after?.type === "text")
      parts.splice(last.content.length - 1, 2, { ...after, text: `${before.text}\n\n${after.text}` });
    joined[joined.length - 1] = { ...last, ...message, content: parts } as ModelMessage;
  }
  return joined;
}

async function userParts(
  item: TimelineItem,
  reader: Reader,
  tokens: number,
): Promise<(TextPart | ImagePart)[]> {
  const images = await reader.imagesOf(item);
  const sent = item.index < reader.quirks.imagesFrom ? [] : images;
  const text = [
    shortened(userText(item), tokens),
    ...images.slice(sent.length).map(() => IMAGE_LEFT_OUT),
  ].join("\n");
  return [...(text.trim() ? [{ type: "text", text } as const] : []), ...sent.map(imagePart)];
}

async function replyMessages(
  reply: Reply,
  reader: Reader,
  tokens: number,
  newId: () => string,
): Promise<ModelMessage[]> {
  const isOwn = reply.author === authorOf(reader.settings);
  const keepsReasoning = isOwn && reply.start >= reader.quirks.reasoningFrom;
  const parts = reply.parts
    .filter((part) => (part.type === "text" ? part.text.trim() : part.type === "tool-call" || keepsReasoning))
    .map((part) => (keepsReasoning ? part : { ...part, providerOptions: undefined }))
    .map((part) => (part.type === "tool-call" ? wellFormed(part, isOwn ? part.toolCallId : newId()) : part));
  const answer: ModelMessage = {
    role: "assistant",
    content: parts as AssistantContent,
    providerOptions: keepsReasoning ? reply.providerOptions : undefined,
  };
  const calls = callsOf({ parts });
  if (calls.length === 0) return [answer];

  const results = await Promise.all(
    reply.results.map((result) => withImages(result, reader, tokens / calls.length)),
  );
  // OpenAI's API takes only text as a result, so there the images follow in a message of their own.
  const following = speaksOpenAi(reader.settings) ? results.flatMap(({ images }) => images) : [];
  const content = calls.map(({ toolCallId, toolName }, position): ToolResultPart => {
    const { text = "", images = [] } = results[position] ?? {};
    const inside = images.map(
      ({ data, mime_type: mediaType }) => ({ type: "image-data", data, mediaType }) as const,
    );
    const output: ToolResultPart["output"] =
      inside.length > 0 && following.length === 0
        ? { type: "content", value: [{ type: "text", text }, ...inside] }
        : { type: "text", value: text };
    return { type: "tool-result", toolCallId, toolName, output };
  });
  const caption: TextPart = {
    type: "text",
    text: "(The images in the tool results above. They are not from the user.)",
  };
  const shown: ModelMessage[] =
    following.length > 0 ? [{ role: "user", content: [caption, ...following.map(imagePart)] }] : [];
  return [answer, { role: "tool", content }, ...shown];
}

async function withImages(
  { text, item }: Result,
  reader: Reader,
  tokens: number,
): Promise<{ text: string; images: Image[] }> {
  const images = item && item.index >= reader.quirks.imagesFrom ? await reader.imagesOf(item) : [];
  const told = images.length > 0 ? text : text.replaceAll(IMAGE_MARK, IMAGE_LEFT_OUT);
  return { text: shortened(told, tokens) || "(Nothing.)", images };
}

/** A provider refuses a history with a malformed call in it, even one that its own model made. */
function wellFormed(call: Call, toolCallId: string): Call {
  const toolName = call.toolName.replaceAll(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
  return { ...call, toolCallId, toolName, input: isObject(call.input) ? call.input : {} };
}

function imagePart({ data, mime_type: mediaType }: Image): ImagePart {
  return { type: "image", image: data, mediaType };
}
