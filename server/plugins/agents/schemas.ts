import { z } from "zod";
import { IMAGE_TYPES } from "../../../shared/chat-images";
import type { Resource } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";

export const chatId = z.string().min(1).max(64);
export const engineId = z.string().min(1).max(200).describe("acp:KEY or llm:NAME.");

export const imageType = z.enum(IMAGE_TYPES);
export const imageData = z.object({ mime_type: imageType, data: z.string().describe("In base64.") });
const storedImages = z
  .array(z.object({ image_id: z.string(), mime_type: imageType }))
  .describe("agent_get_image gives each.");

/** It is stored, so fields may only be added. */
export const queuedMessage = z.object({
  message_id: z.string(),
  text: z.string(),
  mentions: z.array(z.string()),
  images: storedImages,
  by: z.string(),
  user_id: z.string(),
  held: z.boolean().describe("It goes only with agent_send_queued."),
});

export const worktree = z.object({ path: z.string(), branch: z.string() });

const lineCounts = { added_lines: z.int(), removed_lines: z.int() };
const changeSummary = z.object({ turn: z.int(), files: z.int(), ...lineCounts, reverted_files: z.int() });

export const changedFile = z.object({
  path: z.string().describe("From the chat's directory."),
  change: z.enum(["added", "modified", "deleted"]).describe("A renamed file is deleted and added."),
  diff: z.string().describe("A unified diff. Empty where it is left out."),
  ...lineCounts,
  reverted: z.boolean(),
});

/** Items are stored, so fields may only be added. */
export const timelineItem = z.object({
  index: z.int(),
  time: z.int(),
  kind: z.enum(["user", "agent", "thought", "tool_call", "plan", "error", "notice", "switch"]),
  text: z.string().optional().describe("For a tool call, its title."),
  by: z.string().optional().describe("Who wrote a user's message."),
  mentions: z.array(z.string()).optional().describe("The files that it points at."),
  images: storedImages.optional(),
  changes: changeSummary.optional().describe("On a user's message, what its turn did to files."),
  reverted_turn: z.int().optional().describe("On a notice, the turn whose files were put back."),
  status: z.enum(["pending", "in_progress", "completed", "failed", "cancelled"]).optional(),
  tool_kind: z.string().optional().describe("Such as read, edit or execute."),
  tool_name: z.string().optional().describe("For a call by the built-in engine."),
  input: z.string().optional().describe("A tool call's input, as JSON."),
  output: z.string().optional().describe("A tool call's result, or the stderr behind an error."),
  exit_code: z.int().optional().describe("Of a command that the agent ran by itself, if it says."),
  signal: z.string().optional().describe("The signal that ended such a command."),
  summary: z.string().optional().describe("Of a notice: what the model gets in place of older items."),
  diffs: z
    .array(z.object({ path: z.string(), old_text: z.string().optional(), new_text: z.string() }))
    .optional(),
  process_ids: z.array(z.string()).optional().describe("Runs to show with it."),
  entries: z
    .array(z.object({ text: z.string(), status: z.enum(["pending", "in_progress", "completed"]) }))
    .optional(),
});

const choice = z.object({ id: z.string(), name: z.string(), description: z.string().optional() });

/** What the engine offers in this chat. */
export const chatControls = z
  .object({
    commands: z.array(z.object({ name: z.string(), description: z.string(), hint: z.string().optional() })),
    options: z.array(
      choice.extend({ value: z.union([z.string(), z.boolean()]), choices: z.array(choice).optional() }),
    ),
    auth_methods: z.array(choice).describe("Present while it needs a sign-in."),
    usage: z.object({
      tokens: z.number(),
      context_size: z.number().optional(),
      cost: z.number().optional(),
      currency: z.string().optional(),
    }),
  })
  .partial();

export const chatState = z.enum(["idle", "working", "waiting", "error"]);

export const chatInfo = z.object({
  chat_id: z.string(),
  title: z.string(),
  engine_id: z.string(),
  working_directory: z.string(),
  worktree: worktree.optional().describe("The one that was made for it."),
  state: chatState,
  owner: z.object({ user_id: z.string(), name: z.string() }),
  shared: z.boolean(),
  auto_approve: z.boolean(),
  updated_time: z.int(),
});

export const engineTest = z.object({
  success: z.boolean(),
  message: z.string(),
  stderr: z.string().optional(),
});

export const engineInfo = z.object({
  engine_id: z.string(),
  kind: z.enum(["llm", "acp"]),
  name: z.string(),
  status: z.enum(["disconnected", "connecting", "connected", "error"]),
  problem: z.string().optional(),
  default: z.boolean(),
});

export const sessionHealth = z.object({
  pid: z.int().optional(),
  cpu_percent: z.number().optional().describe("Of one core, since the last look."),
  memory_bytes: z.int().optional(),
  stderr: z.string(),
  protocol_log: z.array(
    z.object({ time: z.int(), direction: z.enum(["sent", "received"]), message: z.string() }),
  ),
});

/** `memo` is what an engine keeps with an item for itself. It is stored, and shown to nobody. */
export type TimelineItem = z.infer<typeof timelineItem> & { memo?: string };
export type ChangeSummary = z.infer<typeof changeSummary>;
export type ChangedFile = z.infer<typeof changedFile>;
export type ImageData = z.infer<typeof imageData>;
export type StoredImage = z.infer<typeof storedImages>[number];
export type QueuedMessage = z.infer<typeof queuedMessage>;
export type Worktree = z.infer<typeof worktree>;
export type ItemDraft = Omit<TimelineItem, "index" | "time">;
export type ChatControls = z.infer<typeof chatControls>;
export type ChatInfo = z.infer<typeof chatInfo>;
export type EngineTest = z.infer<typeof engineTest>;
export type EngineInfo = z.infer<typeof engineInfo>;
export type SessionHealth = z.infer<typeof sessionHealth>;

/**
 * Frames of the socket `/chat?id=ID`. `items` replace those with their indexes, and `append` adds to one's text.
 * `queue` comes in the first frame, and when it changes.
 */
export type ChatFrame =
  | { type: "chat"; chat: ChatInfo; controls: ChatControls; item_count: number; queue?: QueuedMessage[] }
  | { type: "items"; items: TimelineItem[] }
  | { type: "append"; index: number; text: string };

/** They carry nothing, since a chat may be private. */
export type AgentEvent = BusEvent<"chat.changed" | "engine.changed", null>;

export const ENGINES_CHANGED: AgentEvent = {
  type: "engine.changed",
  resource: { type: "engine", id: "any" },
  audience: { role: "viewer", peopleOnly: true },
  data: null,
};

export const chatResource = (id: string): Resource => ({ type: "chat", id });
