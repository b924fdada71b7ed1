import { join } from "node:path";
import fc from "fast-check";
import Sqlite from "libsql";
import { beforeAll, expect, test } from "vitest";
import { matchesFilter } from "../../shared/run-filter";
import { textOf } from "../support/properties";
import { sharedPorthole } from "../support/system";

const COPIES = 1300;
const porthole = sharedPorthole();
const old = {};

async function find(query: string, input = {}) {
  const { processes } = await porthole.call("list_processes", { include_terminated: true, query, ...input });
  return processes.map(({ command }) => command);
}

beforeAll(async () => {
  const commands = [
    ": zebra",
    `: ${"x".repeat(3000)} okapi`,
    ': "a\\"b" Éclair',
    ": removed",
    ": Привет-Мир ᲥᲐᲠᲗ [é*]",
    ": __init__ 5%!",
    ": abcd bcde",
  ];
  for (const command of commands) old[command] = (await porthole.run(command)).process_id;
  await porthole.stop();
  const database = new Sqlite(join(porthole.home, "porthole.db"));
  const columns = database.prepare("SELECT name FROM pragma_table_info('Run') WHERE pk = 0").pluck().all();
  const varied = { id: "'copy' || n", command: "'make part-' || n || '.'" };
  database.exec(`
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${COPIES})
    INSERT INTO Run (${columns.join()}) SELECT ${columns.map((name) => varied[name] ?? name).join()}
    FROM numbers, (SELECT * FROM Run LIMIT 1)`);
  database.close();
  await porthole.start();
  await porthole.run(": Zebra again");
});

test.each([
  ["ZEBRA", [": Zebra again", ": zebra"]],
  ["zebra aga", [": Zebra again"]],
  ["part-7.", ["make part-7."]],
  ["-7.", ["make part-7."]],
  ["okapi", [expect.stringMatching(/x okapi$/)]],
  ['\\"b" éclair', [': "a\\"b" Éclair']],
  ["bcde", [": abcd bcde"]],
  ["abcde", []],
  ["привет-мИр ქართ [É*]", [": Привет-Мир ᲥᲐᲠᲗ [é*]"]],
  ["é? ", []],
  ["ИР", [": Привет-Мир ᲥᲐᲠᲗ [é*]"]],
  ["%!", [": __init__ 5%!"]],
  ["!", [": __init__ 5%!"]],
  ["pi xxx", [expect.stringMatching(/x okapi$/)]],
  // Not two Latin letters, which the scratch directory's random name may hold.
  ["make ИР", []],
  ["__ %!", [": __init__ 5%!"]],
  [`zebra ${Array.from({ length: 96 }, (_, index) => String.fromCodePoint(0x410 + index)).join(" ")}`, []],
  ["NEAR( zebra* \0", []],
])("among many runs, %j finds the old and the new alike", async (query, commands) => {
  expect(await find(query)).toEqual(commands);
});

test.each([
  ["9.", 130],
  ["part-1", 412],
  ["make", COPIES],
])("the pages for %j have no gap and no repeat", async (query, count) => {
  const request = { include_terminated: true, query, max_results: 150 };
  const numbers = [];
  for (let cursor; numbers.length === 0 || cursor;) {
    const page = await porthole.call("list_processes", { ...request, cursor });
    numbers.push(...page.processes.map(({ process_id }) => Number(process_id.replace("copy", ""))));
    cursor = page.next_cursor;
  }
  expect(numbers).toHaveLength(count);
  expect(numbers).toEqual([...new Set(numbers)].toSorted((a, b) => b - a));
});

test("any words find the runs that reading every one of them finds", async () => {
  const all = [];
  for (let cursor; all.length === 0 || cursor;) {
    const page = await porthole.call("list_processes", {
      include_terminated: true,
      max_results: 200,
      cursor,
    });
    all.push(...page.processes);
    cursor = page.next_cursor;
  }
  const fragment = fc
    .tuple(fc.constantFrom(...Object.keys(old), "make part-1271."), fc.nat(12), fc.nat(5), fc.boolean())
    .map(([command, from, length, shouts]) => {
      const part = command.slice(from, from + length);
      return shouts ? part.toUpperCase() : part;
    });
  const syntax = textOf(['"', "'", "%", "_", "!", "*", "?", "[", "]", "^", "\\", "-", "é", " OR "], 2);
  const property = fc.asyncProperty(fc.array(fc.oneof(fragment, syntax), { maxLength: 2 }), async (words) => {
    const filter = { include_terminated: true, query: words.join(" ") };
    const expected = all.filter((run) => matchesFilter(run, filter)).map(({ command }) => command);
    expect(await find(filter.query, { max_results: 50 })).toEqual(expected.slice(0, 50));
  });
  await fc.assert(property);
});

test("removed runs are found no more", async () => {
  for (const process_id of [old[": removed"], `copy${COPIES}`])
    await porthole.call("remove_process", { process_id });
  await porthole.stop();
  await porthole.start();
  expect([await find("removed"), await find(`part-${COPIES}.`)]).toEqual([[], []]);
});
