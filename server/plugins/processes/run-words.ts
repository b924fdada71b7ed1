import { type Database, Prisma } from "../../store/database";

/** With more matches than this, reading the runs from the newest on soon fills a page. */
const MAX_CANDIDATES = 500;
const MAX_TRIGRAMS = 32;
const MAX_SHORT_WORDS = 4;
/** What the index holds in place of a very long command. */
const UNINDEXED = '"   "';
/** The index folds the case of Latin, Greek and Cyrillic, but not of every later script. */
const TRIGRAM = /(?=((?:\P{Cased}|[A-\u04ff]){3}))/gu;
/** Too short for a trigram, and of letters that the index folds to their plain lower case. Sigma has two. */
const SHORT_WORD = /^(?:\P{Cased}|[A-zÀ-įΆ-ΡΤ-ρτ-ώЀ-џ]){1,2}$/u;
const LAST_CHARACTER = "\u{10ffff}";
const TEXT = Prisma.sql`concat_ws(char(10), id, name, command, directory, starterName)`;

/** Conditions that together give the runs with all the words of `query`. Each gives older runs than the one before. */
export async function whereWords(database: Database, query = ""): Promise<Prisma.Sql[]> {
  // SQLite would end a pattern at a NUL, which no run has.
  const words = [...new Set(query.replaceAll("\0", "\uffff").split(/\s+/).filter(Boolean))];
  const hasWords = Prisma.join([Prisma.sql`true`, ...words.map(containing)], " AND ");

  for (const lookUp of lookUpsFor(words)) {
    const [{ lastIndexed, candidates }] = await database.$queryRaw<
      [{ lastIndexed: bigint; candidates: string }]
    >`
      SELECT (SELECT ifnull(max(id), 0) FROM RunWords_docsize) AS lastIndexed, json_group_array(run) AS candidates
      FROM (${lookUp} UNION ALL ${matching(UNINDEXED)} LIMIT ${MAX_CANDIDATES + 1})`;
    if ((JSON.parse(candidates) as number[]).length > MAX_CANDIDATES) continue;
    return [
      Prisma.sql`sequence > ${lastIndexed} AND ${hasWords}`,
      Prisma.sql`sequence IN (SELECT value FROM json_each(${candidates})) AND ${hasWords}`,
    ];
  }
  return [hasWords];
}

/** Each selects, as `run`, all the indexed runs that have the words, and perhaps others. */
function lookUpsFor(words: string[]): Prisma.Sql[] {
  const trigrams = [...new Set(words.flatMap(trigramsOf))].slice(0, MAX_TRIGRAMS);
  const shortWords = words.filter((word) => SHORT_WORD.test(word)).slice(0, MAX_SHORT_WORDS);
  const byTrigrams = trigrams.length > 0 ? [matching(trigrams.join(" AND "))] : [];
  return [...byTrigrams, ...shortWords.map(beginningTrigrams)];
}

function matching(search: string): Prisma.Sql {
  return Prisma.sql`SELECT rowid AS run FROM RunWords WHERE RunWords MATCH ${search}`;
}

function beginningTrigrams(word: string): Prisma.Sql {
  const start = word.toLowerCase();
  return Prisma.sql`
    SELECT doc AS run FROM RunWords_places WHERE term >= ${start} AND term <= ${start + LAST_CHARACTER.repeat(2)}`;
}

/** Each is quoted for MATCH. */
function trigramsOf(word: string): string[] {
  return [...word.matchAll(TRIGRAM)].map(([, trigram = ""]) => `"${trigram.replaceAll('"', '""')}"`);
}

/** LIKE is the quicker, but it ignores the case of ASCII letters only. */
function containing(word: string): Prisma.Sql {
  if (!/(?!\p{ASCII})\p{Cased}/u.test(word))
    return Prisma.sql`${TEXT} LIKE ${`%${word.replaceAll(/[%_!]/g, "!$&")}%`} ESCAPE '!'`;
  const pattern = word.replaceAll(
    /[\p{Cased}*?[]/gu,
    (one) => `[${one}${one.toLowerCase()}${one.toUpperCase()}]`,
  );
  return Prisma.sql`${TEXT} GLOB ${`*${pattern}*`}`;
}
