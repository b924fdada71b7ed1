import { describe, expect, test } from "vitest";
import { eventually, upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const up = (app: object, code = "") =>
  upStack(porthole, {
    "ecosystem.json": JSON.stringify({ name: "app", script: "app.js", ...app }),
    "app.js": `require("fs").appendFileSync("out/log", "start\\n"); ${code}; setInterval(() => {}, 1000);`,
    "out/log": "",
    "src/out/kept.js": "",
  });
const started = (stack, times: number) =>
  eventually(() => expect(stack.lines("out/log").length).toBeGreaterThanOrEqual(times));

describe.concurrent("a pm2 app is restarted", () => {
  test("by a change that ignore_watch, which starts from its folder, does not cover", async () => {
    await using stack = await up({ watch: true, ignore_watch: ["out"] });
    await started(stack, 1);
    stack.write("node_modules/a/index.js", "");
    stack.write("src/out/kept.js", "changed");
    await started(stack, 2);
    const { app } = await stack.until({ app: "running" });
    expect(JSON.stringify(app)).toContain("src/out/kept.js");
    expect(stack.lines("out/log")).toHaveLength(2);
  });

  test("by cron_restart", async () => {
    await using stack = await up({ cron_restart: "*/2 * * * * *", autorestart: false });
    await eventually(() => expect(stack.lines("out/log").length).toBeGreaterThan(1));
  });

  test("by max_memory_restart", async () => {
    await using stack = await up(
      { max_memory_restart: "100M", autorestart: false },
      "globalThis.kept = Buffer.alloc(150e6, 1)",
    );
    await eventually(() => expect(stack.lines("out/log").length).toBeGreaterThan(1));
  });
});
