import { hasWords } from "../../../shared/run-filter";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { type Database, Prisma, type RunRow } from "../../store/database";
import { type FailureMark, type Failures, failuresSince } from "./failures";
import { conditionFor, FILTERED_COLUMNS, type RunCriteria } from "./run-conditions";
import { fromColumns, infoFor, type RunState, toColumns, toInfo } from "./run-state";
import type { RunTracker } from "./run-tracker";
import type { ProcessInfo } from "./schemas";

export interface ListRequest extends RunCriteria {
  max_results: number;
  cursor?: string;
  /** Commands are masked as for this caller. */
  caller?: Caller;
  /** Only the runs whose folder passes. */
  isWantedFolder?: (folder: string) => boolean;
}

export interface RunPage {
  processes: ProcessInfo[];
  next_cursor?: string;
}

export interface RunRange {
  among?: string[];
  /** The newest run to give. */
  startId?: string;
}

interface PlacedRun {
  state: RunState;
  /** Its place in the order of launches. */
  place: number;
}

const BEFORE_ALL = 999_999_999_999_999;
const MAY_HAVE_OUTPUT = Prisma.sql`(outputEnd > 0 OR alive)`;
const COLUMNS_FROM_JSON = Prisma.raw(FILTERED_COLUMNS.map((name) => `value ->> '${name}' AS ${name}`).join());

/** A service belongs to its stack's folder, wherever it works. */
function folderOf({ label, directory }: RunState): string {
  return label.managedBy && !label.policy ? label.project : directory;
}

/** Pages through the runs, newest first. */
export class RunListing {
  constructor(
    private readonly database: Database,
    private readonly tracker: Pick<RunTracker, "unstored" | "supervised" | "find">,
  ) {}

  async list(request: ListRequest): Promise<RunPage> {
    const { max_results, cursor, caller, query = "", isWantedFolder } = request;
    const processes: ProcessInfo[] = [];
    let lastPlace = Number(cursor ?? BEFORE_ALL);
    const condition = conditionFor({ ...request, currentIds: [...this.tracker.supervised.keys()] });
    for await (const batch of this.#batches(condition, lastPlace, max_results + 1)) {
      for (const { state, place } of batch) {
        if (isWantedFolder && !isWantedFolder(folderOf(state))) continue;
        // These two are no part of a run's row.
        const supervision = this.tracker.supervised.get(state.id);
        const shown = { ...state, supervision, inputClosed: this.tracker.find(state.id)?.state.inputClosed };
        const info = caller ? infoFor(caller, shown) : toInfo(shown);
        // A word that matches only a masked secret would let the caller guess it.
        if (!hasWords(info, query)) continue;
        if (processes.length === max_results) return { processes, next_cursor: String(lastPlace) };
        processes.push(info);
        lastPlace = place;
      }
    }
    return { processes };
  }

  failuresSince(mark: FailureMark | undefined): Promise<Failures> {
    return failuresSince(this.database, mark);
  }

  /** Of the later runs that have the same manager and part, the first and the last. */
  async successorsOf({ id, label: { managedBy } }: RunState): Promise<{ next?: string; latest?: string }> {
    if (!managedBy) return {};
    const { run } = this.database;
    const own = await run.findUnique({ where: { id }, select: { sequence: true } });
    if (!own) return {};
    const where = { managerId: managedBy.id, managerPart: managedBy.part, sequence: { gt: own.sequence } };
    const first = async (sequence: "asc" | "desc"): Promise<string | undefined> =>
      (await run.findFirst({ where, orderBy: { sequence }, select: { id: true } }))?.id;
    const next = await first("asc");
    return { next, latest: next && (await first("desc")) };
  }

  /** For a run with no name: the last later one that a restart gave the same command and directory. */
  async latestRestartOf(id: string): Promise<string | undefined> {
    const { run } = this.database;
    const own = await run.findUnique({
      where: { id },
      select: { sequence: true, command: true, directory: true },
    });
    if (!own) return undefined;
    const where = {
      ...own,
      sequence: { gt: own.sequence },
      name: null,
      managerId: null,
      authorId: { not: null },
    };
    return (await run.findFirst({ where, orderBy: { sequence: "desc" }, select: { id: true } }))?.id;
  }

  async *idsWithOutput({ among, startId }: RunRange, batchSize: number): AsyncGenerator<string[]> {
    const [start] = startId ? await this.#select(Prisma.sql`id = ${startId}`, 1) : [{ place: BEFORE_ALL }];
    if (!start) throw new PortholeError("invalid_input", "The cursor's run has been removed. Search again.");
    const condition = Prisma.sql`${MAY_HAVE_OUTPUT} AND ${conditionFor({ include_terminated: true, ids: among })}`;
    for await (const batch of this.#batches(condition, start.place + 1, batchSize))
      yield batch.map(({ state }) => state.id);
  }

  async *#batches(condition: Prisma.Sql, before: number, size: number): AsyncGenerator<PlacedRun[]> {
    for (let next: number | undefined = before; next !== undefined;) {
      const batch = await this.#select(Prisma.sql`sequence < ${next} AND ${condition}`, size);
      yield batch;
      next = batch[size - 1]?.place;
    }
  }

  /** A state that the database has not taken yet stands in for its row, or has the place that its row will get. */
  async #select(condition: Prisma.Sql, limit: number): Promise<PlacedRun[]> {
    const unstored = new Map(this.tracker.unstored().map((state) => [state.id, state]));
    const json = JSON.stringify([...unstored.values()].map(toColumns), (_key, value: unknown) =>
      typeof value === "bigint" ? Number(value) : value,
    );
    const rows = await this.database.$queryRaw<(RunRow & { place: bigint; foundId: string })[]>`
      SELECT * FROM (
        WITH Unstored AS (
          SELECT ${COLUMNS_FROM_JSON}, pinTime, ifnull(
            sequence,
            (SELECT ifnull(max(sequence), 0) FROM Run) + count(*) FILTER (WHERE sequence IS NULL) OVER (ORDER BY key)
          ) AS sequence
          FROM json_each(${json}) LEFT JOIN Run ON Run.id = value ->> 'id'
        )
        SELECT sequence AS place, id AS foundId FROM Run WHERE ${condition} AND id NOT IN (SELECT id FROM Unstored)
        UNION ALL SELECT sequence, id FROM Unstored WHERE ${condition}
        ORDER BY place DESC LIMIT ${limit}
      ) LEFT JOIN Run ON id = foundId ORDER BY place DESC`;
    return rows.map((row) => ({
      state: unstored.get(row.foundId) ?? fromColumns(row),
      place: Number(row.place),
    }));
  }
}
