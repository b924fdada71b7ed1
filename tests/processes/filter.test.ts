import { join } from "node:path";
import Sqlite from "libsql";
import { beforeAll, expect, test } from "vitest";
import { sharedPorthole } from "../support/system";

const COPIES = 1300;
const porthole = sharedPorthole();
const old = {};

async function find(query: string, input = {}) {
  const { processes } = await porthole.call("list_processes", { include_terminated: true, query, ...input });
  return processes.map(({ command }) => command);
}

/** Enough later runs that the first ones are in the index, and the last ones not yet. */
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
  const indexed = database.prepare("SELECT rowid FROM RunWords").all().length;
  database.close();
  if (indexed < 500 || indexed >= COPIES) throw new Error(`${indexed} runs are indexed.`);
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
  ["make ZE", []],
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

test("runs are removed whether they are indexed or not, and the database stays sound", async () => {
  for (const process_id of [old[": removed"], `copy${COPIES}`])
    await porthole.call("remove_process", { process_id });
  await porthole.stop();
  await porthole.start();
  expect([await find("removed"), await find(`part-${COPIES}.`)]).toEqual([[], []]);
});
