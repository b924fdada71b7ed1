import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const search = async (input) => (await porthole.call("search_process_output", input)).matches;
const linesOf = async (input) => (await search(input)).map(({ line }) => line);

test("a search finds the text that a reader sees, in running and past runs, newest first", async () => {
  const split = String.raw`printf 'wait\342\200'; sleep 0.1; echo other >&2; sleep 0.1; printf '\246done\n'`;
  const past = await porthole.run(String.raw`echo first; ${split}; printf '10%%\r100%% a.c [x]\n'`);
  const coloured = String.raw`printf 'x\n\033[1mwait\033[0m…\033[32mdone\033[0m abc É\n'; sleep 300`;
  const running = await porthole.launch(coloured, { show_in_terminal: true, wait_for_pattern: "abc" });

  const time = expect.any(Number);
  expect(await search({ query: "wait…done" })).toEqual([
    { process_id: running, time, offset: 3, line: "wait…done abc É", stream: "stdout" },
    { process_id: past.process_id, time, offset: 6, line: "wait…done", stream: "stdout" },
  ]);
  expect(await linesOf({ query: "a.c [x]" })).toEqual(["100% a.c [x]"]);
  expect(await linesOf({ query: "10%" })).toEqual([]);
  expect(await linesOf({ query: "32m" })).toEqual([]);
  expect(await linesOf({ query: "FIRST" })).toEqual([]);
  expect(await linesOf({ query: "FIRST", ignore_case: true })).toEqual(["first"]);
  expect(await linesOf({ query: "abc é", ignore_case: true })).toHaveLength(1);
  expect(await linesOf({ query: "^wait.done.*É$", regex: true })).toHaveLength(1);
  expect(await linesOf({ query: String.raw`^[^w]+\s\[`, regex: true, process_id: past.process_id })).toEqual([
    "100% a.c [x]",
  ]);
  expect(await linesOf({ query: String.raw`c\x20{1,10}É`, regex: true })).toHaveLength(1);
  expect(await search({ query: "other" })).toMatchObject([{ stream: "stderr" }]);
});

test("a word that was corrected as it was typed is found as it was left", async () => {
  const process_id = await porthole.launch("echo ready; read -r _", {
    show_in_terminal: true,
    wait_for_pattern: "ready",
  });
  await porthole.call("write_process_input", { process_id, input_data: "true migrate-prdo\x7f\x7fod\n" });
  await porthole.call("wait_for_process", { process_id });
  expect(await linesOf({ query: "migrate-prod", process_id })).toEqual(["true migrate-prod"]);
  expect(await linesOf({ query: "migrate-prdo", process_id })).toEqual([]);
});

test("pages give every match once, across blocks, streams, runs and a very long line", async () => {
  const long =
    "head -c 2500000 /dev/zero | tr '\\0' j; echo -n ' 9999 '; head -c 2500000 /dev/zero | tr '\\0' j; echo 9999";
  const older = await porthole.run(`seq 400000; echo 9999 >&2; sleep 0.1; ${long}`);
  await porthole.run("echo 9999; echo 99990 >&2");
  const all = await search({ query: "9999" });
  const inSequence = Array.from({ length: 400_000 }, (_, index) => String(index + 1)).filter((line) =>
    line.includes("9999"),
  );
  expect(all).toHaveLength(inSequence.length + 4);
  expect(all.at(-1).line).toMatch(/^…j{199} 9999 j+…$/);
  const hit = all.find(({ line }) => line === "399999");
  const page = await porthole.call("read_process_output", {
    process_id: older.process_id,
    offset: hit.offset,
    max_bytes: 7,
  });
  expect(page.stdout).toBe("399999\n");

  const paged = [];
  let cursor;
  do {
    const next = await porthole.call("search_process_output", { query: "9999", max_results: 20, cursor });
    paged.push(...next.matches);
    cursor = next.next_cursor;
  } while (cursor);
  expect(paged).toEqual(all);
});

test("a runaway pattern is refused, and holds nothing else up meanwhile", async () => {
  const { process_id } = await porthole.run(`echo ${"a".repeat(60)}!`);
  const order = [];
  const runaway = porthole.tryCall("search_process_output", { query: "^(a+)+$", regex: true, process_id });
  void runaway.then(() => order.push("runaway"));
  await porthole.run("sleep 0.5");
  order.push((await linesOf({ query: "a!", process_id })).length);
  expect((await runaway).body.error.message).toContain("takes too long");
  expect(order).toEqual([1, "runaway"]);
  expect((await porthole.tryCall("search_process_output", { query: "(", regex: true })).status).toBe(400);
});

test("a pinned run outlasts retention and a restart, and a removed one is gone", async () => {
  await using own = await startPorthole();
  const [pinned, unpinned, removed] = [
    await own.launch("echo kept; cat"),
    await own.launch("echo old"),
    await own.launch("echo x; cat"),
  ];
  expect(await own.call("pin_process", { process_id: pinned })).toMatchObject({ pinned: true });
  expect((await own.tryCall("remove_process", { process_id: removed })).body.error.message).toContain(
    "still running",
  );
  await own.call("kill_process", { process_id: removed });
  await own.call("remove_process", { process_id: removed });
  expect((await own.tryCall("get_process", { process_id: removed })).status).toBe(404);
  expect(existsSync(join(own.home, "output", removed))).toBe(false);

  await own.stop();
  writeFileSync(join(own.home, "config.yaml"), "retention: {days: 0.00000001, total_mb: 0.00001}");
  await own.start();
  await own.call("kill_process", { process_id: pinned });
  await own.stop();
  await own.start();
  await expect
    .poll(async () => (await own.tryCall("get_process", { process_id: unpinned })).status)
    .toBe(404);
  expect((await own.call("list_processes", { only: "pinned" })).processes).toMatchObject([
    { process_id: pinned, pinned: true },
  ]);
  expect((await own.download(pinned)).toString()).toBe("kept\n");
  expect((await own.tryCall("remove_process", { process_id: pinned })).status).toBe(409);
});
