import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

test("a name acts on this project's run, from a subfolder too, and never on another project's", async () => {
  const [shop, blog] = ["shop", "blog"].map((name) => join(porthole.project, name));
  for (const folder of [`${shop}/.git`, `${shop}/src/api`, `${blog}/.git`])
    mkdirSync(folder, { recursive: true });
  const process_id = (
    await porthole.cli(["run", "-d", "--name", "web", "sleep 300"], { cwd: shop })
  ).stdout.trim();
  const status = async () => (await porthole.call("get_process", { process_id })).status;

  for (const [command, cwd] of [
    ["kill", blog],
    ["restart", blog],
    ["kill", porthole.project],
  ]) {
    const { code, stderr } = await porthole.cli([command, "web"], { cwd });
    expect([code, stderr]).toEqual([1, expect.stringContaining(`${process_id}  in ${shop}`)]);
  }
  expect(await status()).toBe("RUNNING");
  await porthole.cli(["run", "--name", "web", "true"], { cwd: `${shop}/src/api` });
  expect((await porthole.cli(["kill", "web"], { cwd: `${shop}/src/api` })).code).toBe(0);
  expect(await status()).toBe("FAILED");
});
