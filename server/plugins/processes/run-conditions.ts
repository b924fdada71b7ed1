import type { RunFilter } from "../../../shared/run-filter";
import { Prisma } from "../../store/database";

export interface RunCriteria extends RunFilter {
  managedBy?: { id: string; part?: string };
  named?: { name?: string; project?: string };
  /** Only among these. */
  ids?: string[];
  /** These count as alive. */
  currentIds?: string[];
}

const TEXT_COLUMNS = ["command", "name", "directory", "starterName", "id", "projectName", "branch"];

/** Every column that a condition may read, apart from `sequence` and `pinTime`. */
export const FILTERED_COLUMNS = [
  ...TEXT_COLUMNS,
  "project",
  "managerId",
  "managerPart",
  "alive",
  "failed",
  "endTime",
  "outputEnd",
];

const ONLY: Record<NonNullable<RunFilter["only"]>, Prisma.Sql> = {
  ended: Prisma.sql`endTime IS NOT NULL`,
  pinned: Prisma.sql`pinTime IS NOT NULL`,
  failed: Prisma.sql`failed = true`,
};

export function conditionFor({
  include_terminated,
  only,
  managedBy,
  named,
  ids,
  currentIds = [],
  query = "",
  project_name,
  branch,
}: RunCriteria): Prisma.Sql {
  const wanted = {
    managerId: managedBy?.id,
    managerPart: managedBy?.part,
    name: named?.name,
    project: named?.project,
    branch,
  };
  const conditions = Object.entries(wanted)
    .filter(([, value]) => value !== undefined)
    .map(([column, value]) => Prisma.sql`${Prisma.raw(column)} = ${value}`);
  if (project_name !== undefined)
    conditions.push(Prisma.sql`${project_name} IN (projectName, projectName || '@' || branch)`);
  if (ids) conditions.push(among(ids));
  // SQLite would end a pattern at a NUL, which no run has.
  const words = new Set(query.replaceAll("\0", "\uffff").split(/\s+/).filter(Boolean));
  const alive = Prisma.sql`alive = true`;
  const current = currentIds.length > 0 ? Prisma.sql`(${alive} OR ${among(currentIds)})` : alive;
  const byDefault = include_terminated ? Prisma.sql`true` : current;
  return Prisma.join([only ? ONLY[only] : byDefault, ...conditions, ...[...words].map(containing)], " AND ");
}

function among(ids: string[]): Prisma.Sql {
  return Prisma.sql`id IN (SELECT value FROM json_each(${JSON.stringify(ids)}))`;
}

function containing(word: string): Prisma.Sql {
  const test = testFor(word);
  const tests = TEXT_COLUMNS.map((column) => Prisma.sql`${Prisma.raw(column)} ${test}`);
  return Prisma.join(tests, " OR ", "(", ")");
}

/** Prisma's own `contains` cannot escape a wildcard. LIKE is the quicker, but ignores the case of ASCII letters only. */
function testFor(word: string): Prisma.Sql {
  if (!/(?!\p{ASCII})\p{Cased}/u.test(word))
    return Prisma.sql`LIKE ${`%${word.replaceAll(/[%_!]/g, "!$&")}%`} ESCAPE '!'`;
  const pattern = word.replaceAll(
    /[\p{Cased}*?[]/gu,
    (one) => `[${one}${one.toLowerCase()}${one.toUpperCase()}]`,
  );
  return Prisma.sql`GLOB ${`*${pattern}*`}`;
}
