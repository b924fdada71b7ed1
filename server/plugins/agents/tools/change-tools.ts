import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import { TurnChanges } from "../changes/turn-changes";
import type { Chats } from "../chats";
import { changedFile, chatId } from "../schemas";
import { DIFFS_WITHHELD } from "../shown-item";
import { forOperators, forReaders } from "./common";

const someChanges = z.strictObject({
  chat_id: chatId,
  turn: z.int().min(1).optional().describe("It counts the user's messages from 1. By default, the latest."),
  paths: z
    .array(z.string().min(1).max(4096))
    .min(1)
    .max(1000)
    .optional()
    .describe("Files or folders, from the chat's directory. By default, all that the turn changed."),
});

export const changeTools = (chats: Chats) => ({
  agent_get_changes: defineTool({
    ...forReaders,
    name: "agent_get_changes",
    description: "Get the files that a turn of a chat changed, with their diffs.",
    input: someChanges.extend({ diffs: z.boolean().default(true).describe("False gives only the list.") }),
    output: z.object({
      turn: z.int(),
      turns_with_changes: z.array(z.int()),
      files: z.array(changedFile),
      note: z.string().optional(),
    }),
    async run({ chat_id, turn, paths, diffs }, { caller }) {
      const changes = await TurnChanges.of(chats.get(chat_id, caller), turn);
      const isWithheld = diffs && caller.role === "viewer";
      const { files, notes } = await changes.list(paths, diffs && !isWithheld);
      if (isWithheld) notes.push(DIFFS_WITHHELD);
      const note = notes.join(" ") || undefined;
      return { turn: changes.turn, turns_with_changes: changes.turnsWithChanges, files, note };
    },
  }),

  agent_revert_changes: defineTool({
    ...forOperators,
    name: "agent_revert_changes",
    description:
      "Put files back as they were before a turn. If that would lose a later edit, it is a conflict and nothing changes.",
    wholeFields: ["paths"],
    input: someChanges.extend({ force: z.boolean().default(false).describe("Revert despite a conflict.") }),
    output: z.object({
      turn: z.int(),
      reverted: z.array(z.string()),
      skipped: z.array(z.string()).describe("Files of which there is no copy, such as those over 10 MB."),
    }),
    run({ chat_id, turn, paths, force }, { caller }) {
      const chat = chats.get(chat_id, caller);
      return chat.turns.whileIdle(async () => {
        const changes = await TurnChanges.of(chat, turn);
        return { turn: changes.turn, ...(await changes.revert(paths, force, caller)) };
      });
    },
  }),
});
