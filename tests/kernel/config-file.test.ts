import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import pino from "pino";
import { expect, onTestFinished, test } from "vitest";
import { execSettings } from "../../server/plugins/exec/settings";
import { ConfigFile } from "../../server/store/config-file";
import { Home } from "../../server/store/home";

test("a config file is not taken for empty while it is being saved", async () => {
  const home = new Home(mkdtempSync(join(tmpdir(), "porthole-test-")));
  const save = (limit: number) => writeFileSync(home.path("config.yaml"), `exec: {max_timeout_ms: ${limit}}`);
  save(1);
  const config = new ConfigFile(home, [execSettings]);
  const seen: number[] = [];
  config.onChange(() => seen.push(config.of(execSettings).exec.max_timeout_ms));
  onTestFinished(config.watch(pino({ enabled: false })));
  onTestFinished(() => rmSync(home.root, { recursive: true }));

  // A slow editor, which has the file empty at every moment that it could be looked at.
  for (let round = 0; round < 60; round += 1) {
    writeFileSync(config.path, "");
    await delay(20);
    save(1);
  }
  // A busy disk, which keeps it empty across a look and the wait that follows.
  writeFileSync(config.path, "");
  await delay(1000);
  save(2);
  await expect.poll(() => seen).toEqual([2]);

  writeFileSync(config.path, "");
  await expect.poll(() => seen).toEqual([2, expect.any(Number)]);
});
