import { pino } from "pino";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { can } from "../../server/access/can";
import { PortholeError } from "../../server/kernel/errors";
import { Kernel } from "../../server/kernel/kernel";
import { callPoliciesPoint } from "../../server/kernel/points";

const newKernel = () => new Kernel({ services: {}, can, log: pino({ level: "silent" }), version: "1" });
const plugin = (id: string, fields = {}) => ({ id, name: id, version: "1", activate() {}, ...fields });
const caller = (fields = {}) => ({ user_id: "u", name: "someone", role: "admin", kind: "person", ...fields });
const contextOf = (fields = {}) => ({ caller: caller(fields), signal: new AbortController().signal });

const tool = (fields = {}) => ({
  name: "shout",
  effect: "write",
  role: "operator",
  input: z.strictObject({ text: z.string() }),
  output: z.object({ text: z.string() }),
  run: ({ text }) => ({ text: text.toUpperCase() }),
  ...fields,
});

describe("plugins", () => {
  test("start after their dependencies, and are released before them", async () => {
    const steps = [];
    const recorded = (id: string, dependsOn = []) =>
      plugin(id, {
        dependsOn,
        activate(context) {
          steps.push(`+${id}`);
          context.onRelease(() => steps.push(`-${id}`));
        },
      });
    const kernel = newKernel();
    await kernel.start([recorded("c", ["b"]), recorded("a"), recorded("b", ["a"])]);
    await kernel.stop();
    expect(steps.join(" ")).toBe("+a +b +c -c -b -a");
  });

  test.each([
    [[plugin("a", { dependsOn: ["b"] }), plugin("b", { dependsOn: ["a"] })], "a → b → a"],
    [[plugin("a", { dependsOn: ["b"] })], "a depends on b, which is not installed"],
    [[plugin("a"), plugin("a")], "Two plugins have the id a"],
    [[plugin("a"), plugin("b", { activate: (context) => context.use(plugin("a")) })], "without naming it"],
  ])("a wrong set is refused (%#)", async (plugins, message) => {
    await expect(newKernel().start(plugins)).rejects.toThrow(message);
  });

  test("a failure names the plugin, and takes back what all had registered", async () => {
    const kernel = newKernel();
    const activate = (context) => context.contributeTools({ shout: tool() });
    const start = kernel.start([plugin("first", { activate }), plugin("second", { activate })]);
    await expect(start).rejects.toThrow("second failed to start: first already contributes shout");
    expect(kernel.dispatcher.describeTools()).toEqual([]);
  });

  test("a listener that throws does not keep an event from the others", async () => {
    const { events } = newKernel();
    const heard = [];
    events.subscribe(() => Promise.reject(new Error("broken")));
    events.subscribe((event) => void heard.push(event.type));
    events.publish({ type: "ping" });
    expect(heard).toEqual(["ping"]);
  });
});

describe("the dispatcher", () => {
  async function dispatcherWith(definition, check = () => {}) {
    const kernel = newKernel();
    const activate = (context) => {
      context.contributeTools({ definition });
      context.contribute(callPoliciesPoint, { name: "policy", check });
    };
    await kernel.start([plugin("test", { activate })]);
    return kernel.dispatcher;
  }

  test("asks the policies only about valid, authorised calls, and obeys them", async () => {
    const asked = [];
    const dispatcher = await dispatcherWith(tool(), (_tool, { text }) => {
      asked.push(text);
      if (text === "no") throw new PortholeError("forbidden", "Not that.");
    });
    const call = (text, who = {}) => dispatcher.call("shout", { text }, contextOf(who));
    await expect(call(1)).rejects.toMatchObject({ code: "invalid_input" });
    await expect(call("psst", { role: "viewer" })).rejects.toThrow("needs the operator role");
    await expect(call("no")).rejects.toThrow("Not that.");
    expect(await call("yes")).toEqual({ text: "YES" });
    expect(asked).toEqual(["no", "yes"]);
  });

  test("keeps the text of an unexpected error from the caller", async () => {
    const dispatcher = await dispatcherWith(
      tool({ run: () => Promise.reject(new Error("password=hunter2")) }),
    );
    await expect(dispatcher.call("shout", { text: "" }, contextOf())).rejects.toMatchObject({
      code: "internal",
      message: expect.not.stringContaining("hunter2"),
    });
  });
});

const RUN = { type: "process", id: "1" };

test.each([
  [{ role: "viewer" }, { role: "viewer" }, undefined, true],
  [{ role: "viewer" }, { role: "operator" }, undefined, false],
  [{ kind: "agent" }, { role: "operator" }, undefined, true],
  [{ kind: "agent" }, { role: "admin" }, undefined, false],
  [{ kind: "agent" }, { role: "viewer", peopleOnly: true }, undefined, false],
  [{ kind: "share" }, { role: "viewer" }, RUN, false],
  [{ kind: "share", scope: [RUN] }, { role: "viewer" }, RUN, true],
  [{ kind: "share", scope: [RUN] }, { role: "operator" }, RUN, false],
  [{ kind: "share", scope: [RUN] }, { role: "viewer" }, { type: "process", id: "2" }, false],
  [{ kind: "share", scope: [RUN] }, { role: "viewer" }, undefined, false],
  [{ role: "root" }, { role: "viewer" }, undefined, false],
  [{}, {}, undefined, false],
])("can(%j, %j, %j) is %s", (who, action, resource, allowed) => {
  expect(can(caller(who), action, resource)).toBe(allowed);
});
