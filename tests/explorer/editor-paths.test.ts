import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findFile, withRealPaths } from "../../server/plugins/editors/paths";
import { writeFiles } from "../support/ides";

test("a relative path that two of an IDE's folders have is refused, unless the project has it", async () => {
  const root = mkdtempSync(join(tmpdir(), "porthole-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFiles(root, { "api/index.ts": "", "web/index.ts": "", "web/page.ts": "" });
  const [api, web] = [join(root, "api"), join(root, "web")];
  const folders = await withRealPaths([api, web]);

  await expect(findFile("index.ts", root, folders)).rejects.toThrow(`${api}/index.ts or ${web}/index.ts`);
  expect(await findFile("index.ts", web, folders)).toBe(join(web, "index.ts"));
  expect(await findFile("page.ts", root, folders)).toBe(join(web, "page.ts"));
});
