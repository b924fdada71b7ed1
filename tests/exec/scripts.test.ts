import { once } from "node:events";
import { createServer } from "node:http";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { withLightChromium } from "../support/chromium";
import { connectOverHttp } from "../support/mcp";
import { sharedPorthole } from "../support/system";
import { addAgent } from "../support/team";

const porthole = sharedPorthole(withLightChromium());
const TOOL = "exec_execute_script";
const run = (code: string, more = {}) => porthole.call(TOOL, { code, ...more });
const resultOf = async (code: string) => {
  const { result, error } = await run(code);
  expect(error).toBeUndefined();
  return result;
};

async function decide(option_id: string) {
  const approval = await vi.waitUntil(
    async () => (await porthole.call("approval_list")).approvals[0],
    20_000,
  );
  await porthole.call("approval_decide", { approval_id: approval.approval_id, option_id });
  return approval;
}

const allowAlways = (caller = porthole) =>
  Promise.all([caller.call(TOOL, { code: "0" }), decide("allow_always")]);
const refusalOf = async (code: string) => (await porthole.tryCall(TOOL, { code })).body.error;

describe("guards", () => {
  test("scripts are off until an admin turns them on", async () => {
    expect((await refusalOf("1")).message).toContain("turned off");
    await porthole.call("exec_save_settings", { enabled: true });
    expect(porthole.read("config.yaml")).toBe("exec:\n  enabled: true\n");
  });

  test("each call waits for an approval that shows the code, and a rejected one does nothing", async () => {
    const code = 'write("launch_process", { command: "true", name: "scripted" }).reused';
    const [refusal, approval] = await Promise.all([refusalOf(code), decide("reject_once")]);
    expect(approval.content[0]).toMatchObject({ kind: "code", text: code });
    expect(refusal.message).toContain("rejected");
    expect((await porthole.call("list_processes", { include_terminated: true })).processes).toEqual([]);

    expect((await Promise.all([resultOf(code), decide("allow_once")]))[0]).toBe(false);
    expect((await Promise.all([refusalOf("1"), decide("reject_once")]))[0].code).toBe("forbidden");
  });

  test("a bypass ends with the server, and when scripts are turned off", async () => {
    const turnOffAndOn = async () => {
      await porthole.call("exec_save_settings", { enabled: false });
      await porthole.call("exec_save_settings", { enabled: true });
    };
    for (const end of [() => porthole.stop().then(() => porthole.start()), turnOffAndOn]) {
      await allowAlways();
      expect(await resultOf("2")).toBe(2);
      await end();
      expect((await Promise.all([refusalOf("3"), decide("reject_once")]))[0].code).toBe("forbidden");
    }
  });

  test("a script that was waiting when scripts were turned off does not run", async () => {
    const refusal = refusalOf("4");
    await expect.poll(async () => (await porthole.call("approval_list")).approvals).toHaveLength(1);
    await porthole.call("exec_save_settings", { enabled: false });
    await decide("allow_once");
    expect((await refusal).message).toContain("turned off");
    await porthole.call("exec_save_settings", { enabled: true });
  });

  test("the deny-list refuses a script before anyone is asked, and a call that is pieced together", async () => {
    await porthole.call("exec_save_settings", { deny: ["drop table"] });
    expect((await refusalOf("// DROP\t Table")).message).toContain('"drop table"');
    await allowAlways();
    for (const gap of [" ", String.raw`\t`]) {
      const { error } = await run(`write("launch_process", { command: "echo drop" + "${gap}table" })`);
      expect(error).toContain("deny-list");
    }
  });

  test("the audit trail has the whole code, whether it ran or not, and each change that it made", async () => {
    const padding = `// ${"long ".repeat(1000)}\n`;
    const [ran, refused] = [
      `${padding}write("launch_process", { command: "true" })`,
      `${padding}"drop table"`,
    ];
    await run(ran);
    await refusalOf(refused);
    expect((await porthole.call("audit_list", { limit: 3 })).entries).toMatchObject([
      { tool: TOOL, outcome: "forbidden", details: { code: refused } },
      { tool: TOOL, outcome: "ok", details: { code: ran } },
      { tool: "launch_process", door: "script", user: "owner" },
    ]);
  });

  test.each(["for (;;);", "for (;;) await 0", "/(a+)+$/.test('a'.repeat(60) + '!')"])(
    "%s is stopped at the configured maximum, while the server answers",
    async (loop) => {
      await porthole.call("exec_save_settings", { max_timeout_ms: 1500 });
      const running = run(`console.log("before"); ${loop}`, { timeout_ms: 600_000 });
      expect(await Promise.race([running, porthole.call("whoami")])).toMatchObject({ name: "owner" });
      expect(await running).toMatchObject({
        ok: false,
        error: expect.stringContaining("timed out after 1500 ms"),
        warnings: [expect.stringContaining("max_timeout_ms")],
      });
    },
  );
});

describe("a script", () => {
  beforeAll(() => porthole.call("exec_save_settings", { max_timeout_ms: 30_000 }));

  test.each([
    ["1 + 1", 2],
    ["interface P { n: number }\r\nconst p: P = { n: 2 };\r\np.n as number", 2],
    ["\uFEFFconst a = await Promise.resolve(3); ({ a, é: '🙂\\0' })", { a: 3, é: "🙂\0" }],
    ["(async () => [new Set([1n]), new Map([['k', 1]])])()", [["1"], { k: 1 }]],
    ["let nothing", null],
  ])("%j gives its last expression", async (code, expected) => {
    expect(await resultOf(code)).toEqual(expected);
  });

  test.each([
    ["process.env", "'process' is not defined"],
    ["require('fs')", "'require' is not defined"],
    ["fetch('/')", "'fetch' is not defined"],
    ["read.constructor('return process')()", "'process' is not defined"],
    ["await import('fs')", "could not load module"],
    ["\nnull.x", "(line 2)"],
    ["let = = 1", "SyntaxError"],
    ["function f() { f() }\nf()", "stack overflow"],
    ["new Promise(() => {})", "nothing will settle"],
    ["const a = {}; a.a = a", "circular"],
    ["'x'.repeat(2e6)", "Return less"],
    ["const all = []; for (;;) all.push(new Uint8Array(1e6))", "out of memory"],
    ["new Uint8Array(200e6).length", "out of memory"],
    ["read('launch_process', { command: 'true' })", "call it with write()"],
    ["write('exec.execute_script', { code: '1' })", "cannot run a script"],
  ])("%j fails, and says why", async (code, cause) => {
    expect(await run(code)).toMatchObject({ ok: false, result: null, error: expect.stringContaining(cause) });
  });

  test("starts afresh, and keeps what it printed up to a limit, even if it fails", async () => {
    const failed = await run(
      "globalThis.left = 1; console.log('a', { b: [1] }); console.error(2); throw 'no'",
    );
    expect(failed).toMatchObject({ stdout: 'a {"b":[1]}\n2\n', error: "no" });
    expect(await resultOf("typeof left")).toBe("undefined");
    const { stdout, warnings } = await run("for (let n = 0; n < 5000; n++) console.log('x'.repeat(99))");
    expect([stdout.length, warnings.length]).toEqual([100_000, 1]);
  });

  test("acts with its caller's kind and rights", async () => {
    const agent = await addAgent(porthole, "bot");
    await allowAlways(agent);
    await using client = await connectOverHttp(porthole, { token: agent.token, query: "?toolsets=exec" });
    const code =
      "const { kind } = read('whoami'); try { read('approval_list') } catch (e) { [kind, e.code] }";
    expect((await client.call(TOOL, { code })).result).toEqual(["agent", "forbidden"]);
  });

  test("runs a function in a page, and leaves no page that it opened", async () => {
    await using site = createServer((_request, response) => response.end("<title>Shop</title>"));
    await once(site.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${site.address().port}/`;
    const openPages = async () => (await porthole.call("ui_list_pages")).pages.map(({ page_id }) => page_id);
    const before = await openPages();

    const { page_id } = await porthole.call("ui_attach", { url });
    const inPage = await run("onUi((end: string) => document.title + end, '!')", { page_id });
    expect(inPage.result).toBe("Shop!");
    await porthole.call("ui_detach", { page_id });

    const { error } = await run(`throw write("ui_attach", { url: "${url}" }).page_id.length > 0`);
    expect(error).toBe("true");
    expect(await resultOf("onUi(() => location.pathname)")).toBe("/processes");
    expect(await openPages()).toEqual(before);
    site.closeAllConnections();
  });
});
