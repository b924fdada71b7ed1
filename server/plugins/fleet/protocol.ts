/**
 * What a hub and a box say to each other. A box only reports and replies, and a hub never replies, since a
 * forged reply address would let one box reach another.
 */
import { z } from "zod";
import { ROLES } from "../../kernel/caller";
import { hostReport } from "./schemas";

export const PROTOCOL = 1;
export const BEAT_MS = 2000;
/** Three beats missed. */
export const OFFLINE_MS = 7000;
/** How long an open connection waits for a link that has been cut. */
export const PATIENCE_MS = 30_000;
/** Bytes that take longer than this to reach a box have been held up. */
export const FRESH_MS = 2000;
/** Of the hub's tokens and sessions that a box holds at once. */
export const MAX_CREDENTIALS = 1000;
/** Well under NATS's usual limit of 1 MB a message. Where it has a lower one, chunks are smaller. */
export const MAX_CHUNK_BYTES = 256 * 1024;
/** Room for the line of JSON before a chunk, apart from an `opening`. */
export const HEAD_BYTES = 256;
/** In place of an instance: whichever servers have the name. */
export const ANY_INSTANCE = "any";

export const subjects = {
  /** An instance is one start of one server, so nothing sent to it can be run by its successor. */
  toBox: (name: string, instance: string) => `ph.to.${name}.${instance}`,
  beat: (name: string) => `ph.from.${name}.beat`,
  reply: (name: string, hubInstance: string, id: string) => `ph.from.${name}.reply.${hubInstance}.${id}`,
  boxIn: (subject: string) => subject.split(".")[2] ?? "",
  allTo: (name: string) => `ph.to.${name}.>`,
  allFrom: (name: string) => `ph.from.${name}.>`,
};

const id = z.string().regex(/^[\da-z]{1,64}$/);
const offset = z.int().min(0);
const hubUser = z.object({ id, name: z.string().max(200), role: z.enum(ROLES) });

export const beatHead = z.object({ protocol: z.int(), instance: id, leaving: z.boolean().optional() });
export const beat = beatHead.extend({
  /** The revision of the last roster that it was given. */
  roster: z.string().max(64),
  report: hostReport,
  /** The box's own time, in which `good_until` is given. */
  clock: z.number().optional(),
  /** Those of the hub's that it holds, of which a hub that has restarted knows nothing. */
  credential_ids: z.array(id).max(MAX_CREDENTIALS).optional(),
  /** Asks for a `confirm`. */
  question: z.int().optional(),
  /** Its oldest alert that the hub has not stored. The alerts plugin reads the rest, which a later release may add to. */
  alert: z.looseObject({ id }).optional(),
});

const opening = z.object({
  base_url: z.string(),
  /** The hub's `preview.domain`. */
  preview_domain: z.string().optional(),
  as: z.union([
    z.object({ share_hash: z.string() }),
    z.object({
      hub_id: id,
      user: hubUser,
      credential: z.object({ id, kind: z.enum(["person", "agent"]), label: z.string() }),
    }),
  ]),
});

/** `opening` is repeated until the box has answered once, so that whichever request arrives first opens it. */
const onChannel = { channel: id, offset, opening: opening.optional() };

export const hubMessage = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("send"),
    ...onChannel,
    /** After this time the box does not take the bytes, since the hub may have given up on them. */
    good_until: z.number().optional(),
    /** The bytes have waited for the link. */
    delayed: z.boolean().optional(),
  }),
  z.object({ type: z.literal("pull"), ...onChannel, max_bytes: z.int().min(1).max(MAX_CHUNK_BYTES) }),
  z.object({ type: z.literal("close"), channel: id }),
  z.object({ type: z.literal("ping"), channels: z.array(id) }),
  z.object({ type: z.literal("report") }),
  z.object({
    type: z.literal("roster"),
    hub_id: id,
    revision: z.string(),
    users: z.array(hubUser),
    confirms: z.boolean().default(false),
    /** Where people reach the hub, for the links of the box's alerts. */
    url: z.url().optional().catch(undefined),
  }),
  /** It follows any roster and revocation that the box lacks, and names all the channels that are still wanted. */
  z.object({ type: z.literal("confirm"), question: z.int(), roster: z.string(), channels: z.array(id) }),
  z.object({ type: z.literal("revoke"), credential_ids: z.array(id) }),
  z.object({ type: z.literal("alert_stored"), id }),
  z.object({ type: z.literal("refuse"), reason: z.string() }),
]);

export const boxReply = z.object({
  /** No bytes follow these. */
  ended: z.boolean().optional(),
  /** The bytes came after their time, and were not taken. */
  late: z.boolean().optional(),
  /** The answer has waited for the gateway to read, and not for the link. */
  held: z.boolean().optional(),
  /** The channel is of no more use, for this reason. */
  problem: z.string().max(1000).optional(),
});

export type Beat = z.infer<typeof beat>;
export type HubUser = z.infer<typeof hubUser>;
export type Opening = z.infer<typeof opening>;
export type HubMessage = z.infer<typeof hubMessage>;
export type Roster = Extract<HubMessage, { type: "roster" }>;
export type Send = Extract<HubMessage, { type: "send" }>;
export type Confirmation = Extract<HubMessage, { type: "confirm" }>;
export type BoxReply = z.infer<typeof boxReply>;

/** A line of JSON, then raw bytes, which JSON would make up to six times larger. */
export function encode(head: Beat | HubMessage | BoxReply, ...bytes: Uint8Array[]): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), ...bytes]);
}

/** Undefined for anything that is not such a message. */
export function decode<Schema extends z.ZodType>(
  schema: Schema,
  message: Uint8Array,
): { head: z.output<Schema>; bytes: Buffer } | undefined {
  const whole = Buffer.from(message.buffer, message.byteOffset, message.length);
  const lineEnd = whole.indexOf("\n");
  try {
    const head = schema.parse(JSON.parse(whole.toString("utf8", 0, lineEnd)));
    return { head, bytes: whole.subarray(lineEnd + 1) };
  } catch {
    return undefined;
  }
}
