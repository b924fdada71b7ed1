import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { lockDatabase } from "../support/database";
import { Fleet, on } from "../support/fleet";
import type { Porthole } from "../support/porthole";
import { openStream } from "../support/stream";
import { addAgent, addPerson, bearer } from "../support/team";

const fleet = new Fleet();
let hub: Porthole, box: Porthole;
const PAYLOAD = randomBytes(8_000_000);

beforeAll(async () => {
  ({ hub } = await fleet.start());
  box = await fleet.addBox("ada");
  writeFileSync(join(box.project, "payload"), PAYLOAD);
});
afterAll(() => fleet[Symbol.asyncDispose]());

const answers = async () => (await hub.tryCall("whoami", {}, on("ada"))).status;

test("a stream is byte-identical across the death of NATS, and the box works by itself meanwhile", async () => {
  const process_id = await box.launch("cat payload; read -r _; cat payload; read -r line; echo $line");
  using stream = await openStream(hub, process_id, "&offset=0&host=ada");
  stream.socket.once("message", () => void fleet.killNats());
  await expect.poll(async () => (await fleet.host("hub")).problem).toContain("NATS");
  expect((await hub.tryCall("whoami", {}, on("ada"))).body.error).toMatchObject({ code: "unavailable" });

  stream.type("typed in the dark\n");
  await box.call("write_process_input", { process_id, input_data: "\n" });
  expect((await box.run("echo alone")).stdout).toBe("alone\n");
  expect(stream.bytes.length).toBeLessThan(2 * PAYLOAD.length);
  await fleet.startNats();

  await stream.until(() => stream.bytes.length === 2 * PAYLOAD.length);
  await expect.poll(answers).toBe(200);
  stream.type("typed in the light\n");
  expect(await stream.frame("exit")).toMatchObject({ exit_code: 0 });
  expect(stream.bytes.subarray(2 * PAYLOAD.length).toString()).toBe("typed in the light\n");
  expect(stream.bytes.subarray(0, 2 * PAYLOAD.length).equals(Buffer.concat([PAYLOAD, PAYLOAD]))).toBe(true);
});

test("a waiting call does not run for an agent that was revoked after the hub's restart", async () => {
  const agent = await addAgent(hub, "revoked");
  const process_id = await box.launch("sleep 600");
  const headers = { ...on("ada"), ...bearer(agent.token), "x-request-id": "waits" };
  const waiting = hub.tryCall("kill_process", { process_id }, headers).catch(() => "cut off");
  const pending = async () => (await box.call("approval_list")).approvals;
  await expect.poll(pending).toHaveLength(1);
  const [{ approval_id }] = await pending();
  await hub.crash();
  expect(await waiting).toBe("cut off");
  await hub.start();

  await hub.call("token_revoke", { token_id: agent.token_id });
  await box.tryCall("approval_decide", { approval_id, option_id: "allow_once" });
  const outcomes = async () =>
    (await box.call("audit_list", { tool: "kill_process" })).entries.map(({ outcome }) => outcome);
  await expect.poll(outcomes).toEqual(["unavailable"]);
  expect((await box.call("get_process", { process_id })).status).toBe("RUNNING");
});

test("a box whose database is locked takes stops after a change of users, but not from someone demoted", async () => {
  const person = await addPerson(hub, "demoted", "operator");
  const asPerson = { ...on("ada"), ...bearer(person.token) };
  const { process_id } = await hub.call("launch_process", { command: "sleep 600" }, asPerson);
  await hub.call("whoami", {}, on("ada"));
  using _lock = lockDatabase(box);
  await hub.call("user_update", { user_id: person.user_id, role: "viewer" });
  expect((await hub.tryCall("kill_process", { process_id }, asPerson)).status).not.toBe(200);
  expect(await hub.call("kill_process", { process_id }, on("ada"))).toEqual({ success: true });
});

test("a viewer that stops reading holds up neither the process nor other calls, and misses nothing", async () => {
  const process_id = await box.launch("read -r _; cat payload payload payload payload");
  using stream = await openStream(hub, process_id, "&offset=0&host=ada");
  stream.socket.pause();
  await hub.call("write_process_input", { process_id, input_data: "\n" }, on("ada"));
  expect((await hub.call("wait_for_process", { process_id }, on("ada"))).outcome).toBe("exited");
  stream.socket.resume();
  await stream.frame("exit");
  expect(stream.bytes.equals(Buffer.concat([PAYLOAD, PAYLOAD, PAYLOAD, PAYLOAD]))).toBe(true);
});

test("after the hub is killed, calls work at once and a stream resumes from its offset", async () => {
  const process_id = await box.launch("printf before; read -r _; printf after");
  using first = await openStream(hub, process_id, "&offset=0&host=ada");
  await first.untilText("before");
  await hub.crash();
  await first.closed;
  await box.call("write_process_input", { process_id, input_data: "\n" });
  await hub.start();

  using second = await openStream(hub, process_id, `&offset=${first.bytes.length}&host=ada`);
  await second.frame("exit");
  expect(first.text + second.text).toBe("beforeafter");
});

test("a box that was killed takes its name again, and does not run a repeated call again", async () => {
  const send = () =>
    hub.tryCall(
      "launch_process",
      { command: "echo ran >> once.txt; sleep 600", wait_for_completion: true },
      { ...on("ada"), "x-request-id": "once" },
    );
  const waiting = send();
  await expect.poll(() => readFileSync(join(box.project, "once.txt"), "utf8")).toBe("ran\n");
  await box.crash();
  await box.start();

  expect((await waiting).body.error).toMatchObject({ code: "unavailable" });
  await expect.poll(answers).toBe(200);
  expect((await send()).body.error.message).toContain("has already been run");
  expect(readFileSync(join(box.project, "once.txt"), "utf8")).toBe("ran\n");
});

test("a box that falls silent goes offline, fails its calls, and comes back", async () => {
  const frozenAt = Date.now();
  box.server.kill("SIGSTOP");
  try {
    const { status, body } = await hub.tryCall("whoami", {}, on("ada"));
    expect([status, body.error.message]).toEqual([503, expect.stringContaining("went offline")]);
    const host = await fleet.host("ada");
    expect(host.online).toBe(false);
    expect(host.last_seen_time).toBeLessThan(frozenAt + 1000);
    expect((await hub.tryCall("whoami", {}, on("ada"))).body.error).toEqual({
      code: "unavailable",
      message: `The box ada is offline. It was last seen at ${new Date(host.last_seen_time).toISOString()}.`,
    });
  } finally {
    box.server.kill("SIGCONT");
  }
  await expect.poll(answers).toBe(200);
});

test("a box that has stopped is remembered across a restart of the hub, until it is forgotten", async () => {
  expect((await hub.tryCall("host_forget", { name: "ada" })).status).toBe(409);
  await box.stop();
  await fleet.until("ada", { online: false });
  const before = await fleet.host("ada");
  await hub.stop();
  await hub.start();
  expect(await fleet.host("ada")).toEqual(before);
  await hub.call("host_forget", { name: "ada" });
  expect(await fleet.host("ada")).toBeUndefined();
});

test("a box starts without NATS, says so, and joins when NATS is there", async () => {
  await fleet.killNats();
  await box.start();
  await expect.poll(() => box.printed).toContain(`Cannot use NATS at ${fleet.url}: connection refused`);
  expect((await box.run("echo alone")).stdout).toBe("alone\n");
  await fleet.startNats();
  await expect.poll(answers).toBe(200);
  expect((await box.call("host_list")).hosts[0].problem).toBeUndefined();
});
