import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import type { StackFormat, StackSource } from "../../server/plugins/stacks/definition";
import { loadStack } from "../../server/plugins/stacks/loading";

/** Gives a function that writes files into a new folder and loads the first, with no server. */
export function stackLoader(formats: StackFormat[]) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "porthole-stacks-")));
  afterAll(() => rmSync(root, { recursive: true }));
  return (files: Record<string, string>, source: Partial<StackSource> = {}) => {
    const folder = mkdtempSync(join(root, "stack-"));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    const file = join(folder, Object.keys(files)[0]);
    const overrides = (source.overrides ?? []).map((name) => join(folder, name));
    const stack = loadStack(formats, { file, environment: {}, ...source, overrides });
    return { ...stack, folder, named: Object.fromEntries(stack.services.map((one) => [one.name, one])) };
  };
}
