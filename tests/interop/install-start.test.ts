import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { copyWorkTree, run } from "../packaging/installation";
import { startPorthole } from "../support/porthole";

test("a fresh checkout builds and serves with no test or lint tool", { timeout: 480_000 }, async () => {
  const checkout = mkdtempSync(join(tmpdir(), "porthole-install-"));
  onTestFinished(() => rmSync(checkout, { recursive: true }));
  await copyWorkTree(checkout);
  await run(checkout, ["npm", "run", "build"]);

  const tools = ["vitest", "vite", "@playwright/test", "oxlint", "prettier", "knip", "@bufbuild/buf", "tsx"];
  expect(tools.filter((name) => existsSync(join(checkout, "node_modules", name)))).toEqual([]);
  await using porthole = await startPorthole({ cli: join(checkout, "bin", "porthole.js") });
  expect(await (await porthole.fetch("/processes")).text()).toContain("Processes · Porthole");
  expect((await porthole.run("echo built")).stdout).toBe("built\n");
});
