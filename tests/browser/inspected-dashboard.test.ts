import { describe, expect, test, vi } from "vitest";
import { withLightChromium } from "../support/chromium";
import { connectOverHttp } from "../support/mcp";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";
import { attach, errorWith, onPage, pageCredentials, sharedSite } from "../inspector/support";

const porthole = sharedPorthole({ ...withLightChromium(), config: "exec: {enabled: true}" });
const site = sharedSite({ "/": "<h1>Inside</h1>" });

/** Runs a script on the owner's dashboard page. */
async function runScript(code: string, input = {}) {
  const running = porthole.call("exec_execute_script", { code, ...input });
  const { approval_id } = await vi.waitUntil(
    async () => (await porthole.call("approval_list")).approvals[0],
    20_000,
  );
  await porthole.call("approval_decide", { approval_id, option_id: "allow_once" });
  return running;
}

describe("the dashboard page", () => {
  const callFrom = async (page: ReturnType<typeof onPage>, tool: string) => {
    await page.call("ui_navigate", { url: `/tools?tool=${tool}` });
    await page.click("//button[@text='Run']");
  };

  test("its tree has at least 50 nodes at the defaults, and an XPath finds the Run button", async () => {
    await using page = onPage(porthole);
    const [tree] = await Promise.all([porthole.call("ui_get_tree"), porthole.call("ui_get_console")]);
    expect(tree.nodes.length).toBeGreaterThanOrEqual(50);
    expect(tree.truncated).toBe(false);
    expect(pageCredentials(porthole)).toMatchObject([
      { kind: "person", parentId: null, expiresAt: expect.anything() },
    ]);

    await callFrom(page, "whoami");
    await page.one(`//*[contains(., '"kind": "person"') and self::pre]`);
    await page.call("ui_detach");
    expect(pageCredentials(porthole)).toEqual([]);
  });

  test("an agent's is an agent, even on an admin's token, and has no Allow to click", async () => {
    const colleague = await addPerson(porthole, "colleague", "operator");
    const { process_id } = await colleague.call("launch_process", { command: "sleep 300" });
    await using client = await connectOverHttp(porthole);
    const killing = client.call("kill_process", { process_id }).catch((error: Error) => error.message);
    await expect.poll(async () => (await porthole.call("approval_list")).approvals).toHaveLength(1);

    const ALLOW = "//button[starts-with(@text, 'Allow')]";
    await using persons = onPage(porthole);
    const [allow] = await persons.find(ALLOW, { wait_seconds: 20 });
    const agents = onPage(client);
    await expect(agents.call("ui_click", { component_id: allow.id })).rejects.toThrow(/stale/);
    expect(await agents.find(ALLOW, { include_invisible: true })).toEqual([]);
    await callFrom(agents, "whoami");
    const { text } = await agents.one(`//pre[contains(., '"kind"')]`);
    expect(text).toMatch(/"role": "operator", "kind": "agent"/);
    await agents.call("ui_navigate", { url: "/trpc/approval_list" });
    await agents.one("//p[contains(., 'This needs a sign-in')]");

    const [{ approval_id, options }] = (await porthole.call("approval_list")).approvals;
    const { option_id } = options.find(({ kind }) => kind === "reject_once");
    await porthole.call("approval_decide", { approval_id, option_id });
    expect(await killing).toContain("forbidden");
    await agents.call("ui_detach");
  });

  test("its cookie reaches no other port, and no other page is signed in", async () => {
    await using dashboard = onPage(porthole);
    expect(await dashboard.errorOf("ui_navigate", { url: site.url })).toEqual(
      errorWith("forbidden", /stays on/),
    );
    site.requests.length = 0;
    await runScript(`onUi(() => void (location.href = "${site.url}/from-dashboard"))`);
    const refusal = `GET ${site.url}/from-dashboard: refused, since the host is not allowed`;
    await expect.poll(dashboard.logged).toContain(refusal);

    await using page = await attach(porthole, { url: site.url });
    await page.call("ui_navigate", { url: `${porthole.url}/api/tools` });
    await page.one("//p[contains(., 'This needs a sign-in')]");
    expect(new Set(site.requests.map(({ headers }) => headers.cookie))).toEqual(new Set([undefined]));
  });

  test("it opens no pages of its own, and recovers from a function that never returns", async () => {
    await using dashboard = onPage(porthole);
    await dashboard.call("ui_navigate", { url: "/inspector?page=porthole" });
    await dashboard.one("//p[contains(@text, 'cannot open pages')]");
    expect(await runScript("onUi(() => { for (;;); })", { timeout_ms: 2000 })).toMatchObject({ ok: false });
    await dashboard.one("//h1[@text='Inspector']");
  });

  test.each([
    ["its token is revoked", ({ token_id }) => porthole.call("token_revoke", { token_id })],
    ["its user becomes a viewer", ({ user_id }) => porthole.call("user_update", { user_id, role: "viewer" })],
  ])("a caller's pages and the dashboard's credential end when %s", async (name, end) => {
    const person = await addPerson(porthole, name.slice(0, 12), "operator");
    let isHeld = false;
    site.paths["/hold"] = (_request, response) => {
      isHeld = true;
      response
        .writeHead(200)
        .on("close", () => (isHeld = false))
        .flushHeaders();
    };
    site.paths["/holding"] = "<script>fetch('/hold').then((response) => response.text())</script>";
    await Promise.all([person.call("ui_get_tree"), attach(person, { url: `${site.url}/holding` })]);
    expect(pageCredentials(porthole)).toHaveLength(1);
    await expect.poll(() => isHeld).toBe(true);
    await end(person);
    await expect.poll(() => [pageCredentials(porthole), isHeld]).toEqual([[], false]);
  });

  test("a server that was killed leaves no credential behind", async () => {
    await porthole.call("ui_get_tree");
    await porthole.crash();
    expect(pageCredentials(porthole)).toHaveLength(1);
    await porthole.start();
    expect(pageCredentials(porthole)).toEqual([]);
  });
});
