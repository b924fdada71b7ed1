import { closeSync, writeSync } from "node:fs";
import { expect, test } from "vitest";
import { PipeMaker } from "../../server/runner/platform/pipe-maker";

test.runIf(process.platform === "linux")(
  "a new pipe has no reader but the one that is handed out",
  async () => {
    const pipes = await new PipeMaker().make(4);
    expect(pipes).toHaveLength(4);
    for (const { read, write } of pipes) {
      closeSync(read);
      expect(() => writeSync(write, "key")).toThrow("EPIPE");
      closeSync(write);
    }
  },
);
