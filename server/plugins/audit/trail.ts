import { z } from "zod";
import type { Database, Prisma } from "../../store/database";
import type { Recorder } from "./recorder";

const REFUSALS = ["forbidden", "unauthenticated", "rate_limited"];

export const auditFilter = z.strictObject({
  user: z.string().max(200).optional().describe("Part of a person's or an agent's name."),
  tool: z.string().max(200).optional().describe("Part of a tool's name."),
  outcome: z
    .string()
    .max(50)
    .optional()
    .describe('"ok", "failed", "interrupted", an error\'s code, or "refused" for any refusal.'),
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

/** Who did what. */
export class Trail {
  constructor(
    private readonly database: Database,
    private readonly recorder: Recorder,
  ) {}

  /** Newest first, from before the entry `before`. */
  async list(filter: AuditFilter, limit: number, before?: number): Promise<AuditEntry[]> {
    await this.recorder.flush();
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
}
