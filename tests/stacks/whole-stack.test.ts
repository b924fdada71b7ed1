import { request as httpRequest } from "node:http";
import { describe, expect, test } from "vitest";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";

const porthole = sharedPorthole();
const order = (stack: StackFolder, action: string) => ({ stack_id: stack.id, action });
const control = (stack: StackFolder, action: string) => porthole.call("stack_control", order(stack, action));

/** Its `web` does not finish stopping until the test writes the file `release`. */
async function upSlowToStop() {
  const web = {
    command: `trap 'echo >> stopping; ${untilFile("release")}; exit' TERM; echo up; sleep 300 & wait`,
    ready_log_line: "up",
    shutdown: { timeout_seconds: 60 },
    depends_on: { db: { condition: "process_started" } },
  };
  const stack = await upStack(porthole, JSON.stringify({ processes: { db: { command: "sleep 300" }, web } }));
  await stack.until({ db: "running", web: "ready" });
  return stack;
}

const untilStopping = (stack: StackFolder) =>
  eventually(() => expect(stack.lines("stopping")).not.toEqual([]));

describe.concurrent("stack_control without a service", () => {
  test("a restart keeps the environment, overrides and selection, whoever asks, and runs jobs again", async () => {
    await using stack = new StackFolder(porthole, {
      "process-compose.yaml": `processes:
        job: {command: "echo $$GREETING $$FROM_OVERRIDE >> ran"}
        web: {command: sleep 300, depends_on: {job: {condition: process_completed}}}
        extra: {command: sleep 300}
        manual: {command: sleep 300, disabled: true}`,
      "more.yaml": "environment: [FROM_OVERRIDE=there]",
    });
    const overrides = [`${stack.directory}/more.yaml`];
    await stack.up({ overrides, environment: { GREETING: "hello" }, services: ["web"] });
    const before = await stack.until({ job: "completed", web: "running" });

    const { token } = await addPerson(porthole, "colleague", "operator");
    const asColleague = { authorization: `Bearer ${token}` };
    await porthole.call("stack_control", { ...order(stack, "restart"), wait: true }, asColleague);
    const after = await stack.until({
      job: "completed",
      web: "running",
      extra: "stopped",
      manual: "disabled",
    });
    expect(after.web.process_id).not.toBe(before.web.process_id);
    expect(stack.lines("ran")).toEqual(["hello there", "hello there"]);

    await control(stack, "start");
    await stack.until({ web: { process_id: after.web.process_id }, extra: "running", manual: "disabled" });
    const { services } = await control(stack, "stop");
    expect(services.map(({ state }) => state)).toEqual(["completed", "stopped", "stopped", "disabled"]);
  });

  test("a restart stops nothing if the file no longer loads", async () => {
    await using stack = await upStack(porthole, "processes: {web: {command: sleep 300}}");
    const { web } = await stack.until({ web: "running" });
    stack.write("process-compose.yaml", "processes: {web: {command: sleep 300, depends_on: {nowhere: {}}}}");
    await expect(control(stack, "restart")).rejects.toThrow("web depends on nowhere");
    expect((await stack.services()).web).toEqual(web);
  });

  test("a restart finishes though its caller leaves, and its file breaks, in the middle", async () => {
    await using stack = await upSlowToStop();
    const before = await stack.services();
    const leaving = new AbortController();
    const request = { method: "POST", body: JSON.stringify(order(stack, "restart")), signal: leaving.signal };
    const answer = porthole.fetch("/api/tools/stack_control", request);
    await untilStopping(stack);
    leaving.abort();
    await expect(answer).rejects.toThrow("aborted");
    stack.write("process-compose.yaml", "processes: [");
    await stack.until({ web: { stopping: true } });

    stack.write("release", "");
    const anew = (name: string) => expect.not.stringMatching(before[name].process_id);
    await stack.until({
      db: { state: "running", process_id: anew("db") },
      web: { state: "ready", process_id: anew("web") },
    });
  });

  test("a restart finishes though its caller hangs up as soon as it has asked", async () => {
    await using stack = await upStack(porthole, "processes: {web: {command: echo >> started; sleep 300}}");
    await eventually(() => expect(stack.lines("started")).toHaveLength(1));
    const headers = { authorization: `Bearer ${porthole.token}` };
    const call = httpRequest(`${porthole.url}/api/tools/stack_control`, { method: "POST", headers });
    call.on("error", () => {}).end(JSON.stringify(order(stack, "restart")), () => call.destroy());
    await eventually(() => expect(stack.lines("started")).toHaveLength(2));
    await stack.until({ web: "running" });
  });

  test("a stop in the middle of a restart has the last word", async () => {
    await using stack = await upSlowToStop();
    const restarted = control(stack, "restart");
    await untilStopping(stack);
    const stopped = stack.down();
    await stack.status();
    stack.write("release", "");
    await Promise.all([restarted, stopped]);
    expect(await stack.services()).toMatchObject({ db: { state: "stopped" }, web: { state: "stopped" } });
  });
});
