import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { newChat, scriptedAgent, type TestChat } from "../support/chats";
import { startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";

const config = JSON.stringify({ acpAgents: { plain: scriptedAgent(), claude: scriptedAgent("claude") } });
const porthole = sharedPorthole({ config });

const terminal_id = "its-own";
const START = {
  isNew: true,
  title: "make",
  kind: "execute",
  status: "in_progress",
  content: [{ type: "terminal", terminalId: terminal_id }],
  _meta: { terminal_info: { terminal_id } },
};
const delta = (data: unknown, more = {}) => ({
  _meta: { terminal_output_delta: { terminal_id, data } },
  ...more,
});
const output = (data: string) => ({ _meta: { terminal_output: { terminal_id, data } } });
const exit = (end: object, more = {}) => ({ status: "completed", _meta: { terminal_exit: end }, ...more });
const said = (text: string) => ({ content: [{ type: "content", content: { type: "text", text } }] });

const callsIn = async (chat: TestChat) =>
  (await chat.timeline()).items.filter(({ kind }) => kind === "tool_call");

async function callAfter(steps: object[], agent = "plain") {
  const chat = await newChat(porthole, `acp:${agent}`);
  await chat.send("updates", [START, ...steps]);
  await chat.until("idle");
  const [call, another] = await callsIn(chat);
  expect(another).toBeUndefined();
  return call;
}

describe.concurrent("a command that an agent runs by itself", () => {
  test.each([
    {
      form: "deltas, with an escape code split between two",
      steps: [
        delta("10%\r\x1b[3"),
        delta("1mred\x1b[0m\r\n"),
        delta("end\n"),
        exit({ exit_code: 3, signal: null }),
      ],
      shown: { output: "red\nend\n", exit_code: 3, status: "failed" },
    },
    {
      form: "pieces in terminal_output",
      steps: [output("one\n"), output("two\n"), exit({ exit_code: 0 })],
      shown: { output: "one\ntwo\n", exit_code: 0, status: "completed" },
    },
    {
      form: "deltas and then the whole",
      steps: [delta("one\n"), output("one\ntwo\n"), exit({ exit_code: 0 })],
      shown: { output: "one\ntwo\n" },
    },
    {
      form: "Claude Code's whole output, twice",
      agent: "claude",
      steps: [output("one\n"), output("one\ntwo\n"), exit({ exit_code: 0 })],
      shown: { output: "one\ntwo\n" },
    },
    {
      form: "deltas and a shorter result",
      steps: [
        delta("one\ntwo\n"),
        exit({ exit_code: null, signal: 9 }, { rawOutput: { formatted_output: "two" } }),
      ],
      shown: { output: "one\ntwo\n", signal: "SIGKILL", status: "failed" },
    },
    {
      form: "a raw result",
      steps: [{ status: "completed", rawOutput: { stdout: "out", stderr: "err", exitCode: 2 } }],
      shown: { output: "out\nerr", exit_code: 2, status: "failed" },
    },
    {
      form: "a sentence of Gemini CLI",
      steps: [{ status: "completed", ...said("Command exited with code: 7") }],
      shown: { output: "", exit_code: 7, status: "failed" },
    },
    {
      form: "fields of the wrong type",
      steps: [delta(5), delta("fine"), exit({ exit_code: "0" })],
      shown: { output: "fine", status: "completed" },
    },
  ])("has its output and its end, given as $form", async ({ steps, agent, shown }) => {
    expect(await callAfter(steps, agent)).toMatchObject(shown);
  });

  test("keeps the end of a long output", async () => {
    const call = await callAfter([
      delta(`line # ${"x".repeat(500)}\n`, { times: 3000 }),
      exit({ exit_code: 1 }),
    ]);
    expect(call.output).toMatch(/^… \(earlier output is not kept\)\nline \d+ x/);
    expect(call.output.slice(-511)).toMatch(/^line 3000 x+\n$/);
  });

  test("keeps the lines above a progress bar", async () => {
    const bar = delta(`\r${"=".repeat(500)} #`, { times: 3000 });
    const call = await callAfter([delta("warning\n"), bar, exit({ exit_code: 0 })]);
    expect(call.output).toBe(`warning\n${"=".repeat(500)} 3000`);
  });

  test("goes on in its own item after its turn has ended", async () => {
    const chat = await newChat(porthole, "acp:plain");
    for (const steps of [
      [START, delta("one\n", { status: "completed" })],
      [delta("two\n"), exit({ exit_code: 0 })],
    ]) {
      await chat.send("updates", steps);
      await chat.until("idle");
    }
    expect(await callsIn(chat)).toMatchObject([{ output: "one\ntwo\n", exit_code: 0 }]);
  });

  test("is shown while it runs, and is kept across a restart", async () => {
    await using own = await startPorthole({ config });
    const chat = await newChat(own, "acp:plain");
    const waitFor = join(chat.directory, "go");
    await chat.send("updates", [START, delta("one\n"), delta("two\n", { waitFor }), exit({ exit_code: 4 })]);
    await vi.waitUntil(async () => (await callsIn(chat))[0]?.output === "one\ntwo\n", 30_000);
    writeFileSync(waitFor, "");
    await chat.until("idle");
    await own.crash();
    await own.start();
    expect(await callsIn(chat)).toMatchObject([{ output: "one\ntwo\n", exit_code: 4 }]);
  });
});
