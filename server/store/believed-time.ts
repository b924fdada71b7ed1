import { z } from "zod";
import type { Database } from "./database";
import type { Home } from "./home";

const FILE_NAME = "clock.json";
const DAY_MS = 24 * 3600 * 1000;
/** A box may be off for a long weekend. A longer step may as well be a wrong clock. */
const MAX_BELIEVED_STEP_MS = 4 * DAY_MS;
/** A clock that has disagreed for this long, with the server up, is right after all. */
const MAX_DOUBT_MS = 14 * DAY_MS;
const SAVE_INTERVAL_MS = 10 * 60_000;

const stored = z.object({
  version: z.literal(1),
  believed: z.number(),
  seen: z.number(),
  doubted: z.number().default(0),
});

/**
 * The time by which things are old enough to delete. It follows the clock, but not across a leap forward, whether
 * the server was up for it or not. It accepts a leap, in either direction, once the server has run with it for two weeks.
 */
export class BelievedTime {
  #steady = performance.now();
  #savedAt = -Infinity;

  private constructor(
    private readonly home: Home,
    private believed: number,
    /** What the clock said at the last look. */
    private seen: number,
    private doubted: number,
  ) {}

  static async open(home: Home, database: Database): Promise<BelievedTime> {
    const last = readFrom(home);
    const start = last?.believed ?? Math.min(Date.now(), await latestActivity(database));
    const time = new BelievedTime(home, start, last?.seen ?? start, last?.doubted ?? 0);
    time.now();
    return time;
  }

  now(): number {
    const [clock, steady] = [Date.now(), performance.now()];
    const step = clock - this.seen;
    const credit = (step > 0 && step <= MAX_BELIEVED_STEP_MS ? step : 0) + (steady - this.#steady);
    this.believed = Math.max(this.believed, Math.min(clock, this.believed + credit));
    const isInDoubt = Math.abs(clock - this.believed) > MAX_BELIEVED_STEP_MS;
    this.doubted = isInDoubt ? this.doubted + steady - this.#steady : 0;
    if (this.doubted > MAX_DOUBT_MS) this.believed = clock;
    [this.seen, this.#steady] = [clock, steady];
    if (steady - this.#savedAt > SAVE_INTERVAL_MS) this.#save();
    return Math.floor(Math.min(clock, this.believed));
  }

  daysAgo(days: number): number {
    return Math.floor(this.now() - days * DAY_MS);
  }

  #save(): void {
    this.#savedAt = this.#steady;
    try {
      this.home.write(
        FILE_NAME,
        `${JSON.stringify({ version: 1, believed: this.believed, seen: this.seen, doubted: this.doubted })}\n`,
      );
    } catch {
      // An older time only makes things expire later.
    }
  }
}

function readFrom(home: Home): z.infer<typeof stored> | undefined {
  try {
    return stored.parse(JSON.parse(home.read(FILE_NAME) ?? ""));
  } catch {
    return undefined;
  }
}

/** Every run and every sign-in has an entry. */
async function latestActivity(database: Database): Promise<number> {
  const entry = await database.auditEntry.findFirst({
    orderBy: { sequence: "desc" },
    select: { time: true },
  });
  return Number(entry?.time ?? Infinity);
}
