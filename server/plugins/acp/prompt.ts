import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { MAX_IMAGES } from "../../../shared/chat-images";
import {
  type ChatHost,
  isCommand,
  type Message,
  type TimelineItem,
  transcriptOf,
  untoldReverts,
} from "../agents/plugin";

/** How much an agent knows of the timeline: all of it, or nothing because it is new to the chat or could not resume. */
export type Memory = "whole" | "new" | "lost";

interface Reader {
  name: string;
  takesImages: boolean;
  memory: Memory;
}

const textBlock = (text: string): ContentBlock => ({ type: "text", text });

/** A message, after whatever else the agent has to know. The chat is told of what the agent does not get. */
export async function composePrompt(
  { text, mentions, index }: Message,
  host: ChatHost,
  { name, takesImages, memory }: Reader,
): Promise<ContentBlock[]> {
  const { timeline } = host;
  const tell = (notice: string): unknown => timeline.add({ kind: "notice", text: notice });
  // A slash command has to come first, so the rest then waits for the next message.
  const earlier = isCommand(text) ? [] : timeline.items.slice(0, index);
  const transcript = memory === "whole" ? undefined : transcriptOf(earlier, text);
  if (transcript && memory === "lost")
    tell(`${name} could not resume this conversation, so it was given the transcript.`);

  const own = timeline.items.slice(index, index + 1).filter(({ images }) => images);
  const unseen = memory === "whole" ? [] : latestWithImages(earlier);
  if (!takesImages && own.length + unseen.length > 0)
    tell(`${name} does not take images, so it got only the text.`);
  const imageBlocks = async (items: TimelineItem[]): Promise<ContentBlock[]> => {
    const images = takesImages ? await Promise.all(items.map((item) => host.imagesOf(item))) : [];
    return images.flat().map(({ mime_type, data }) => ({ type: "image", mimeType: mime_type, data }));
  };

  return [
    ...(transcript ? [transcript] : untoldReverts(earlier)).map(textBlock),
    ...(await imageBlocks(unseen)),
    // Model APIs refuse a block of text that is blank.
    ...(text.trim() ? [textBlock(text)] : []),
    ...(await imageBlocks(own)),
    ...mentions.map((path) => ({
      type: "resource_link" as const,
      name: basename(path),
      uri: pathToFileURL(path).href,
    })),
  ];
}

/** Together they have no more images than one message may. */
function latestWithImages(items: TimelineItem[]): TimelineItem[] {
  let count = 0;
  const latestFirst = items.filter(({ images }) => images).toReversed();
  return latestFirst.filter(({ images = [] }) => (count += images.length) <= MAX_IMAGES).toReversed();
}
