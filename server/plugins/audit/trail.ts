import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { RateLimit } from "../../access/rate-limit";
import type { Activity } from "../../kernel/activity";
import { troubleIn } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import type { Database, Prisma } from "../../store/database";
import { WriteQueue } from "../../store/write-queue";

const MINUTE_MS = 60_000;
const MAX_VALUE_LENGTH = 500;
const MAX_FIELDS = 30;
/** How many entries wait in memory for a database that refuses them. */
const MAX_UNSTORED = 10_000;
const REFUSALS = ["forbidden", "unauthenticated", "rate_limited"];

// Prisma would compile a query for each batch, which takes longer than the call that is audited.
const INSERT_BATCH = `
  INSERT INTO AuditEntry (time, userName, userId, kind, credentialId, action, door, outcome, details)
  SELECT value ->> 'time', value ->> 'userName', value ->> 'userId', value ->> 'kind',
    value ->> 'credentialId', value ->> 'action', value ->> 'door', value ->> 'outcome', value ->> 'details'
  FROM json_each(?)`;

export const auditFilter = z.strictObject({
  user: z.string().max(200).optional().describe("Part of a person's or an agent's name."),
  tool: z.string().max(200).optional().describe("Part of a tool's name."),
  outcome: z.string().max(50).optional().describe('"ok", an error\'s code, or "refused" for any refusal.'),
  door: z.string().max(50).optional(),
  since_time: z.int().min(0).optional(),
});

export const auditEntry = z.object({
  entry_id: z.int(),
  time: z.int(),
  user: z.string().describe('A person\'s name, an agent\'s label, "Guest" or "nobody".'),
  tool: z.string().describe("Or sign_in, sign_out, approval, or a route."),
  outcome: z.string(),
  door: z.string(),
  kind: z.string().optional(),
  user_id: z.string().optional().describe("For an agent, whose it is."),
  credential_id: z.string().optional(),
  details: z.record(z.string(), z.unknown()),
});

export type AuditFilter = z.infer<typeof auditFilter>;
export type AuditEntry = z.infer<typeof auditEntry>;

/** Who did what. Entries are written in batches, so that a call does not wait for its own. */
export class Trail {
  // Whoever has no account must not be able to fill the disk.
  readonly #strangers = new RateLimit(300, MINUTE_MS);
  #batch: Prisma.AuditEntryCreateManyInput[] = [];
  readonly #writes = new WriteQueue(() => this.#write());

  constructor(
    private readonly database: Database,
    private readonly log: Logger,
    private readonly onWrite: () => void,
  ) {}

  add({ action, door, caller, outcome, details, whole, request_id, session_id }: Activity): void {
    const isStranger = !caller || caller.kind === "share";
    const excess = isStranger ? this.#strangers.use(caller?.credential_id ?? "") : 0;
    if (excess > 1) return;
    const note =
      excess === 1 ? "There were too many of these, so the rest of this minute's are left out." : undefined;

    this.#batch.push({
      time: Date.now(),
      userName: caller?.name ?? "nobody",
      userId: caller?.user_id || null,
      kind: caller?.kind,
      credentialId: caller?.credential_id,
      action,
      door,
      outcome,
      details: JSON.stringify(
        shortened(
          { note, via: caller?.fromHub ? "hub" : undefined, request_id, session_id, ...details },
          whole,
        ),
      ),
    });
    if (this.#batch.length === 1) void this.#writes.flush();
  }

  async close(): Promise<void> {
    await this.#writes.flush();
    await this.#writes.close();
    if (this.#batch.length > 0) this.log.error({ entries: this.#batch }, "Audit entries were not stored");
  }

  /** Newest first, from before the entry `before`. */
  async list(filter: AuditFilter, limit: number, before?: number): Promise<AuditEntry[]> {
    await this.#writes.flush();
    const where: Prisma.AuditEntryWhereInput = {
      sequence: { lt: before },
      userName: { contains: filter.user },
      action: { contains: filter.tool },
      outcome: filter.outcome === "refused" ? { in: REFUSALS } : filter.outcome,
      door: filter.door,
      time: { gte: filter.since_time },
    };
    const rows = await this.database.auditEntry.findMany({
      where,
      orderBy: { sequence: "desc" },
      take: limit,
    });
    return rows.map((row) => ({
      entry_id: row.sequence,
      time: Number(row.time),
      user: row.userName,
      tool: row.action,
      outcome: row.outcome,
      door: row.door,
      kind: row.kind ?? undefined,
      user_id: row.userId ?? undefined,
      credential_id: row.credentialId ?? undefined,
      details: JSON.parse(row.details) as Record<string, unknown>,
    }));
  }

  async removeBefore(time: number): Promise<void> {
    const { auditEntry: entries } = this.database;
    // An entry written after a recent one is recent too, even if the clock was wrong then.
    const recent = { time: { gte: time, lte: Date.now() } };
    const first = await entries.findFirst({ where: recent, orderBy: { sequence: "asc" } });
    await entries.deleteMany({ where: { time: { lt: time }, sequence: { lt: first?.sequence } } });
  }

  async #write(): Promise<void> {
    if (this.#batch.length === 0) return;
    // The answer to the call goes first.
    await delay(1);
    const data = this.#batch;
    this.#batch = [];
    try {
      await this.database.write(INSERT_BATCH, [JSON.stringify(data)]);
      this.onWrite();
    } catch (error) {
      const givenUp = data.splice(troubleIn(error) ? MAX_UNSTORED : 0);
      if (givenUp.length > 0)
        this.log.error({ err: error, entries: givenUp }, "Audit entries could not be stored");
      this.#batch = [...data, ...this.#batch];
      this.#writes.flushLater();
    }
  }
}

function shortened(details: Record<string, unknown>, whole: readonly string[] = []): Record<string, unknown> {
  const fields = Object.entries(details)
    .filter(([, value]) => value !== undefined)
    .slice(0, MAX_FIELDS);
  return Object.fromEntries(
    fields.map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return [
        name.slice(0, MAX_VALUE_LENGTH),
        text.length > MAX_VALUE_LENGTH && !whole.includes(name)
          ? `${text.slice(0, MAX_VALUE_LENGTH)}…`
          : value,
      ];
    }),
  );
}
