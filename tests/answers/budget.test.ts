import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { addFiles } from "../explorer/support";
import { intellijPlugin, writeFiles } from "../support/ides";
import { connectOverHttp, connectOverStdio } from "../support/mcp";
import { textOf } from "../support/shop-session";
import { upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addAgent } from "../support/team";
import { MAX_TOKENS, mended, pagesOf, small } from "./support";

const porthole = sharedPorthole();
const times = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));

test.each([
  ["HTTP", connectOverHttp],
  ["stdio", connectOverStdio],
])("over %s a noisy run gives its ends, and `more` leads through every byte", async (_name, connect) => {
  await using client = await connect(porthole);
  const command = "seq 1 9000; echo 'it broke' >&2; exit 1";
  const launched = await small(client, "launch_process", { command, wait_for_completion: true });
  expect(launched).toMatchObject({ truncated: true, stderr: "it broke\n" });
  expect(launched.stdout).toMatch(/^1\n2\n[^]*cut here[^]*\n9000\n$/);

  const { process_id } = launched;
  const whole = times(9000, (index) => `${index + 1}\n`).join("");
  const latest = await small(client, "read_process_output", { process_id });
  expect(latest).toMatchObject({ truncated: true, total_bytes: whole.length + 9, stderr: "it broke\n" });
  expect(whole.endsWith(`\n${latest.stdout}`)).toBe(true);
  expect(latest.more[0].input).toEqual(launched.more[0].input);

  const pages = await pagesOf(client, launched.more[0].tool, launched.more[0].input);
  expect(pages.map(({ stdout }) => stdout).join("")).toBe(whole);
});

test("HTTP keeps its defaults, and a size that a model names is given in full", async () => {
  const { process_id, stdout } = await porthole.run("seq 1 6000");
  expect(stdout).not.toContain("cut here");
  const page = await porthole.call("read_process_output", { process_id });
  expect(page).toMatchObject({ stdout, has_more: false });
  expect(page.more).toBeUndefined();

  await using client = await connectOverHttp(porthole);
  expect(await client.call("read_process_output", { process_id, max_bytes: 65536 })).toEqual(page);
  const forModel = await porthole.call(
    "read_process_output",
    { process_id },
    { "x-porthole-reader": "model" },
  );
  expect(forModel).toEqual(await small(client, "read_process_output", { process_id }));
});

test.each([
  ["base64", "head -c 60000 /dev/urandom | base64"],
  ["bytes", "head -c 60000 /dev/urandom"],
  ["one line", "head -c 60000 /dev/urandom | base64 -w0"],
  ["emoji", "yes '🫖🧑‍🔧𠀀<|endoftext|>' | head -n 4000"],
])("output that is all %s is counted in tokens, and not in bytes", async (_kind, command) => {
  await using client = await connectOverHttp(porthole);
  const both = `(${command}) | tee /dev/stderr`;
  const { process_id } = await small(client, "launch_process", { command: both, wait_for_completion: true });
  for (const input of [{}, { offset: 0 }, { format: "raw" }, { tail_lines: 5000 }])
    expect((await small(client, "read_process_output", { process_id, ...input })).more).toBeDefined();
  await small(client, "read_process_history", { process_id });
  await small(client, "log_query", { process_id });
});

test("`more` leads through every row of a list, with no gap and no repeat", async () => {
  const services = times(400, (index) => `<applicationService serviceImplementation="a.b.Service${index}"/>`);
  const body = `<extensions defaultExtensionNs="com.intellij">${services.join("")}</extensions>`;
  const { ide_id, call } = await addFiles(porthole, intellijPlugin("big", body));
  const { process_id } = await porthole.run("seq -f 'line %g' 1 400");
  await using client = await connectOverHttp(porthole);

  const all = (await call("services_list")).services;
  const listed = await pagesOf(client, "services_list", { ide_id });
  expect(listed[0]).toMatchObject({ total: 400, more: [{ note: expect.stringMatching(/1 to \d+ of 400/) }] });
  expect(listed.flatMap((page) => page.services)).toEqual(all);
  const details = await pagesOf(client, "arch_get_plugin_details", { ide_id, plugin_id: "big" });
  expect(details.flatMap((page) => page.services)).toEqual(all);

  const lines = times(400, (index) => `line ${index + 1}`);
  const found = await pagesOf(client, "search_process_output", { process_id, query: "line" });
  expect(found.flatMap(({ matches }) => matches.map(({ line }) => line))).toEqual(lines);
  const logged = await pagesOf(client, "log_query", { process_id });
  expect(logged.toReversed().flatMap(({ records }) => records.map(({ message }) => message))).toEqual(lines);
});

test("`more` ends with the last row, though a list that is not paged fills every page", async () => {
  const services = times(10, (index) => `<applicationService serviceImplementation="a.Service${index}"/>`);
  const base = intellijPlugin(
    "base",
    `<extensions defaultExtensionNs="com.intellij">${services.join("")}</extensions>`,
  );
  const users = times(400, (index) => intellijPlugin(`com.example.user${index}`, "<depends>base</depends>"));
  const { ide_id } = await addFiles(porthole, Object.assign(base, ...users));
  await using client = await connectOverHttp(porthole);
  const pages = await pagesOf(client, "arch_get_plugin_details", { ide_id, plugin_id: "base" });
  expect(pages.map((page) => page.services.length)).toEqual([3, 3, 3, 1]);
});

test("an error is cut only where it passes the budget", async () => {
  await using client = await connectOverHttp(porthole);
  const refusalOf = async (prefix: string) => {
    const names = times(200, (index) => `${prefix}${index}`);
    const processes = Object.fromEntries(names.map((name) => [name, { command: "true", disabled: true }]));
    await using stack = await upStack(porthole, JSON.stringify({ processes }));
    const input = { stack_id: stack.id, services: ["absent"] };
    return textOf(await client.callTool({ name: "log_query", arguments: input }));
  };
  expect(await refusalOf("service")).toMatch(/service199[,.]/);
  const cut = await refusalOf("a1".repeat(25));
  expect(cut).toContain("…");
  expect(countTokens(cut)).toBeLessThan(MAX_TOKENS);
});

test("what cannot be paged is cut, and read_answer has the rest for its caller alone", async () => {
  const fields = Object.fromEntries(times(600, (index) => [`key${index}`, `value ${index}`]));
  const record = JSON.stringify({ level: "error", msg: times(6000, String).join(" "), ...fields });
  writeFiles(porthole.project, { "huge.log": `${record}\n`.repeat(2) });
  const { process_id } = await porthole.run(`cat ${join(porthole.project, "huge.log")}`);
  await using client = await connectOverHttp(porthole, { query: "?toolsets=process" });
  expect(await client.toolNames()).toContain("read_answer");

  const cut = await small(client, "log_query", { process_id });
  expect(cut.records).toHaveLength(2);
  expect(await mended(client, structuredClone(cut))).toEqual(
    await porthole.call("log_query", { process_id }),
  );

  await using other = await connectOverHttp(porthole, await addAgent(porthole, "other"));
  await expect(other.call("read_answer", cut.more[0].input)).rejects.toThrow("no longer kept");
});
