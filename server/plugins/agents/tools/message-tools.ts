import { z } from "zod";
import { MAX_IMAGES } from "../../../../shared/chat-images";
import { PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import { programArgument } from "../../processes/plugin";
import type { NewMessage } from "../chat";
import type { Chats } from "../chats";
import { checkImages } from "../images";
import { chatId, imageData, imageType } from "../schemas";
import { forOperators, forReaders } from "./common";

const nothing = z.object({});
const oneQueued = z.strictObject({ chat_id: chatId, message_id: z.string().max(64) });
const messageText = z.string().max(200_000);

export const messageFields = z.strictObject({
  text: messageText.optional().describe("It may be left out only if there are images."),
  mentions: z
    .array(programArgument)
    .max(50)
    .default([])
    .describe("Files to point the agent at, from the chat's directory."),
  images: z
    .array(z.strictObject({ mime_type: imageType, data: z.base64() }))
    .max(MAX_IMAGES)
    .default([])
    .describe("In base64, and 2.5 MB together. Refused if the engine takes none."),
});

/** Checks a message, before anything is made for it. */
export function messageFrom({ text = "", mentions, images }: z.output<typeof messageFields>): NewMessage {
  if (!text.trim() && images.length === 0)
    throw new PortholeError("invalid_input", "A message must not be empty. Give text or images.");
  return { text, mentions, uploads: checkImages(images) };
}

export const messageTools = (chats: Chats) => ({
  agent_send: defineTool({
    ...forOperators,
    name: "agent_send",
    description:
      "Send a message. It returns at once, and the answer appears in the timeline. During a turn it is queued.",
    openWorld: true,
    secretFields: ["text", "images"],
    input: z.strictObject({ chat_id: chatId, ...messageFields.shape }),
    output: z.object({ queued: z.boolean(), message_id: z.string().optional().describe("If it is queued.") }),
    async run({ chat_id, ...message }, { caller }) {
      const message_id = await chats.get(chat_id, caller).send(messageFrom(message), caller);
      return { queued: message_id !== undefined, message_id };
    },
  }),

  agent_edit_queued: defineTool({
    ...forOperators,
    name: "agent_edit_queued",
    description: "Change the text of a message that the caller has queued.",
    secretFields: ["text"],
    input: oneQueued.extend({ text: messageText }),
    output: nothing,
    async run({ chat_id, message_id, text }, { caller }) {
      await chats.get(chat_id, caller).queue.edit(message_id, text, caller);
      return {};
    },
  }),

  agent_withdraw_queued: defineTool({
    ...forOperators,
    name: "agent_withdraw_queued",
    description: "Take a message out of the queue. Its author may, and so may the chat's owner.",
    input: oneQueued,
    output: nothing,
    async run({ chat_id, message_id }, { caller }) {
      await chats.get(chat_id, caller).queue.withdraw(message_id, caller);
      return {};
    },
  }),

  agent_send_queued: defineTool({
    ...forOperators,
    name: "agent_send_queued",
    description:
      "Send a queued message that is held, as it is after a turn was stopped or failed. During a turn it waits again.",
    openWorld: true,
    input: oneQueued,
    output: nothing,
    async run({ chat_id, message_id }, { caller }) {
      await chats.get(chat_id, caller).queue.release(message_id, caller);
      return {};
    },
  }),

  agent_get_image: defineTool({
    ...forReaders,
    name: "agent_get_image",
    description: "Get an image of a message in a chat's timeline or queue.",
    input: z.strictObject({ chat_id: chatId, image_id: z.string().max(64) }),
    output: imageData,
    async run({ chat_id, image_id }, { caller }) {
      const chat = chats.get(chat_id, caller);
      const [image] = await chat.images.read(
        (await chat.allImages()).filter((one) => one.image_id === image_id),
      );
      if (image) return image;
      throw new PortholeError("not_found", "The chat has no such image.");
    },
  }),
});
