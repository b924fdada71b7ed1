import { matchesFilter } from "../../../shared/run-filter";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { type Database, Prisma, type RunRow } from "../../store/database";
import { fromColumns, infoFor, type RunState, toInfo } from "./run-state";
import { whereWords } from "./run-words";
import type { ProcessInfo } from "./schemas";

export interface ListRequest {
  include_terminated: boolean;
  max_results: number;
  cursor?: string;
  query?: string;
  only?: "ended" | "failed" | "pinned";
  managedBy?: { id: string; part?: string };
  named?: { name?: string; project?: string };
  /** Only among these. */
  ids?: string[];
  /** The query is matched against what this caller is shown, so that it cannot find out the rest. */
  caller?: Caller;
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
  sequence: number;
}

const BEFORE_ALL = 999_999_999_999_999;

const ONLY: Record<NonNullable<ListRequest["only"]>, Prisma.Sql> = {
  ended: Prisma.sql`endTime IS NOT NULL`,
  pinned: Prisma.sql`pinTime IS NOT NULL`,
  failed: Prisma.sql`failed = true`,
};

/** Pages through the runs, newest first: the database's rows, and the states that it has not taken yet. */
export class RunListing {
  constructor(
    private readonly database: Database,
    private readonly unstored: ReadonlyMap<string, RunState>,
  ) {}

  async list(request: ListRequest): Promise<RunPage> {
    const { max_results, cursor } = request;
    const before = cursor === undefined ? BEFORE_ALL : Number(cursor);
    const unstored = await this.#placeUnstored();
    const stored = await this.#matchingRows(request, before, new Set(unstored.map(({ state }) => state.id)));
    const waiting = unstored.filter(({ state, sequence }) => sequence < before && matches(state, request));

    const found = [...stored, ...waiting].toSorted(newestFirst);
    const page = found.slice(0, max_results);
    const processes = page.map(({ state }) => shown(state, request));
    return found.length > max_results
      ? { processes, next_cursor: String(page.at(-1)?.sequence) }
      : { processes };
  }

  /** A page and one more, newest first. */
  async #matchingRows(request: ListRequest, start: number, except: Set<string>): Promise<PlacedRun[]> {
    const take = request.max_results + 1;
    const found: PlacedRun[] = [];
    let before = start;
    for (const hasWords of await whereWords(this.database, request.query)) {
      for (let hasMore = true; hasMore && found.length < take;) {
        // Prisma's own `contains` can neither escape a wildcard nor ignore the case of every letter.
        const rows = await this.database.$queryRaw<RunRow[]>`
          SELECT * FROM Run WHERE sequence < ${before} AND ${where(request)} AND ${hasWords}
          ORDER BY sequence DESC LIMIT ${take}`;
        for (const row of rows) {
          const state = fromColumns(row);
          if (!except.has(row.id) && matches(state, request)) found.push({ state, sequence: row.sequence });
          before = row.sequence;
        }
        hasMore = rows.length === take;
      }
    }
    return found;
  }

  /** Each unstored state with the place of its row or, if it has none yet, the place that it will get. */
  async #placeUnstored(): Promise<(PlacedRun & { hasRow: boolean })[]> {
    if (this.unstored.size === 0) return [];
    const states = [...this.unstored.values()];
    const { _max: latest } = await this.database.run.aggregate({ _max: { sequence: true } });
    const rows = await this.database.run.findMany({
      where: { id: { in: states.map(({ id }) => id) } },
      select: { id: true, sequence: true },
    });
    const places = new Map(rows.map(({ id, sequence }) => [id, sequence]));
    let last = latest.sequence ?? 0;
    return states.map((state) => ({
      state,
      sequence: places.get(state.id) ?? (last += 1),
      hasRow: places.has(state.id),
    }));
  }

  /** The runs that may have output on disk, newest first from `startId` on, a batch at a time. */
  async *idsWithOutput({ among, startId }: RunRange, take: number): AsyncGenerator<string[]> {
    const rowless = (await this.#placeUnstored()).filter(({ hasRow }) => !hasRow).toSorted(newestFirst);
    const start =
      startId &&
      (rowless.find(({ state }) => state.id === startId) ??
        (await this.database.run.findUnique({ where: { id: startId } })));
    if (start === null)
      throw new PortholeError("invalid_input", "The cursor's run has been removed. Search again.");
    let before = start ? start.sequence + 1 : BEFORE_ALL;
    const searched = new Set<string>();
    for (const { state, sequence } of rowless)
      if (sequence < before && (among?.includes(state.id) ?? true)) searched.add(state.id);
    if (searched.size > 0) yield [...searched];

    for (;;) {
      const rows = await this.database.run.findMany({
        where: {
          id: { in: among },
          sequence: { lt: before },
          OR: [{ outputEnd: { gt: 0 } }, { alive: true }],
        },
        orderBy: { sequence: "desc" },
        select: { id: true, sequence: true },
        take,
      });
      yield rows.map(({ id }) => id).filter((id) => !searched.has(id));
      if (rows.length < take) return;
      before = rows.at(-1)?.sequence ?? 0;
    }
  }
}

function where({ include_terminated, only, managedBy, named, ids }: ListRequest): Prisma.Sql {
  const wanted = {
    managerId: managedBy?.id,
    managerPart: managedBy?.part,
    name: named?.name,
    project: named?.project,
  };
  const conditions = Object.entries(wanted)
    .filter(([, value]) => value !== undefined)
    .map(([column, value]) => Prisma.sql`${Prisma.raw(column)} = ${value}`);
  if (ids) conditions.push(Prisma.sql`id IN (SELECT value FROM json_each(${JSON.stringify(ids)}))`);
  const byDefault = include_terminated ? Prisma.sql`true` : Prisma.sql`alive = true`;
  return Prisma.join([only ? ONLY[only] : byDefault, ...conditions], " AND ");
}

function matches(state: RunState, request: ListRequest): boolean {
  const { managedBy, named, ids } = request;
  const { id, label } = state;
  const agrees = (wanted?: string, actual?: string): boolean => wanted === undefined || wanted === actual;
  return (
    (ids?.includes(id) ?? true) &&
    agrees(named?.name, label.name) &&
    agrees(named?.project, label.project) &&
    agrees(managedBy?.id, label.managedBy?.id) &&
    agrees(managedBy?.part, label.managedBy?.part) &&
    // Only a query looks at what may be masked.
    matchesFilter(request.query ? shown(state, request) : toInfo(state), request)
  );
}

function shown(state: RunState, { caller }: ListRequest): ProcessInfo {
  return caller ? infoFor(caller, state) : toInfo(state);
}

function newestFirst(a: PlacedRun, b: PlacedRun): number {
  return b.sequence - a.sequence;
}
