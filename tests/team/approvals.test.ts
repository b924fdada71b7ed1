import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectOverHttp } from "../support/mcp";
import { upStack } from "../support/stacks";
import { openStream } from "../support/stream";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson, bearer } from "../support/team";

const porthole = sharedPorthole();
const pending = async () => (await porthole.call("approval_list")).approvals;
const nextApproval = () => vi.waitUntil(async () => (await pending())[0], 15_000);
const launchAs = async (caller, command = "cat") =>
  (await caller.call("launch_process", { command })).process_id;
const statusOf = async (process_id: string) => (await porthole.call("get_process", { process_id })).status;

async function decide(kind: string) {
  const { approval_id, options } = await nextApproval();
  await porthole.call("approval_decide", {
    approval_id,
    option_id: options.find((option) => option.kind === kind).option_id,
  });
}

test("an agent manages its own runs, its user's and its project's services without asking", async () => {
  const person = await addPerson(porthole, "its user", "operator");
  const agent = await addAgent(porthole, "bot", person.user_id);
  await using stack = await upStack(porthole, "processes: {api: {command: sleep 300}}", { wait: true });
  const headers = { ...bearer(agent.token), "x-porthole-project": stack.directory };
  for (const process_id of [
    await launchAs(agent),
    await launchAs(person),
    (await stack.runOf("api")).process_id,
  ]) {
    expect(await porthole.call("kill_process", { process_id }, headers)).toEqual({ success: true });
  }
});

test("to touch another's run it needs a person, who sees exactly what it asks", async () => {
  const [agent, rival] = [await addAgent(porthole, "asker"), await addAgent(porthole, "rival")];
  const process_id = await launchAs(rival);
  const typing = agent.tryCall("write_process_input", { process_id, input_data: "rm -rf build\n" });
  const approval = await nextApproval();
  expect(approval.title).toBe(`asker wants to type into process ${process_id}, started by rival`);
  expect(approval.content[1].text).toContain(String.raw`rm -rf build\n`);
  expect(approval.expires_time - approval.created_time).toBe(45_000);

  const verdict = { approval_id: approval.approval_id, option_id: "allow_once" };
  expect(await agent.statusOf("approval_decide", verdict)).toBe(403);
  await using asOwner = await connectOverHttp(porthole);
  await expect(asOwner.call("approval_decide", verdict)).rejects.toThrow("Only a person");
  await decide("reject_once");
  expect((await typing).body.error).toMatchObject({
    code: "forbidden",
    message: expect.stringContaining("owner rejected it"),
  });
  expect((await porthole.tryCall("approval_decide", verdict)).status).toBe(404);

  const [stopped] = await Promise.all([agent.call("kill_process", { process_id }), decide("allow_once")]);
  expect([stopped.success, (await porthole.download(process_id)).length]).toEqual([true, 0]);
  const { entries } = await porthole.call("audit_list", { tool: "approval", user: "asker" });
  expect(entries.filter(({ tool }) => tool === "approval").map(({ details }) => details.decision)).toEqual([
    "allow_once",
    "reject_once",
  ]);
  expect(JSON.stringify(await porthole.call("audit_list"))).not.toContain("rm -rf");
});

test("typing over /stream needs the same leave", async () => {
  const process_id = await launchAs(await addPerson(porthole, "someone else", "operator"));
  using stream = await openStream(
    porthole,
    process_id,
    "&offset=0",
    (await addAgent(porthole, "typist")).token,
  );
  stream.type("one\n");
  stream.type("two\n");
  await decide("allow_once");
  await stream.untilText("one\ntwo\n");
  expect(await pending()).toEqual([]);
});

test("a request goes when its requester does", async () => {
  const process_id = await launchAs(await addAgent(porthole, "holder"));
  const leaving = new AbortController();
  const headers = bearer((await addAgent(porthole, "impatient")).token);
  const init = { method: "POST", body: JSON.stringify({ process_id }), headers, signal: leaving.signal };
  const call = porthole.fetch("/api/tools/kill_process", init).catch(() => "gone");
  await nextApproval();
  leaving.abort();
  await call;
  await expect.poll(pending).toEqual([]);
  expect(await statusOf(process_id)).toBe("RUNNING");
});

test('"always" holds for one credential and one tool until a restart, and silence is a no', async () => {
  const [trusted, other, holder] = await Promise.all(
    ["trusted", "other", "holder"].map((label) => addAgent(porthole, label)),
  );
  const runs = await Promise.all([1, 2, 3].map(() => launchAs(holder)));
  await Promise.all([trusted.call("kill_process", { process_id: runs[0] }), decide("allow_always")]);
  expect((await trusted.call("kill_process", { process_id: runs[1] })).success).toBe(true);

  const process_id = runs[2];
  const others = [
    other.statusOf("kill_process", { process_id }),
    trusted.statusOf("restart_process", { process_id }),
  ];
  await expect.poll(pending).toHaveLength(2);
  await decide("reject_once");
  await decide("reject_once");
  expect(await Promise.all(others)).toEqual([403, 403]);

  const restartWith = async (config: string) => {
    await porthole.stop();
    writeFileSync(join(porthole.home, "config.yaml"), config);
    await porthole.start();
  };
  onTestFinished(() => restartWith(""));
  await restartWith("approvals: {timeout_seconds: 0.2}");
  expect((await trusted.tryCall("kill_process", { process_id })).body.error.message).toContain(
    "nobody answered",
  );
  expect(await statusOf(process_id)).toBe("RUNNING");
});

test.each([
  { client: "a 2025 client", newest: false },
  { client: "the newest client", newest: true },
])("a call that $client cancels takes its approval with it, and no other call", async ({ newest }) => {
  const { token } = await addAgent(porthole, `fickle ${newest}`);
  const owner = await addPerson(porthole, `run's owner ${newest}`, "operator");
  const [spared, doomed] = [await launchAs(owner), await launchAs(owner)];
  // They share a token, and number their requests alike.
  await using fickle = await connectOverHttp(porthole, { token, newest });
  await using firm = await connectOverHttp(porthole, { token, newest });
  const cancel = new AbortController();
  const kill = (process_id: string) => ({ name: "kill_process", arguments: { process_id } });
  const cancelled = fickle.callTool(kill(spared), { signal: cancel.signal }).catch(() => "cancelled");
  const allowed = firm.callTool(kill(doomed));
  await expect.poll(pending).toHaveLength(2);

  cancel.abort();
  expect(await cancelled).toBe("cancelled");
  await expect.poll(pending).toMatchObject([{ about: { id: doomed } }]);
  await decide("allow_once");
  expect((await allowed).structuredContent).toEqual({ success: true });
  expect(await statusOf(spared)).toBe("RUNNING");
});
