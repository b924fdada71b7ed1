import { spawn } from "node:child_process";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { recogniseJvm } from "../../server/plugins/jvm/recognise";
import { processTable } from "../../server/system/process-table";

test("a java -version is passed over at every moment of its life, its exit included", async () => {
  let looks = 0;
  for (let round = 0; round < 40; round += 1) {
    const { pid } = spawn("java", ["-version"], { stdio: "ignore" });
    for (let entry; (entry = processTable.find(pid)); await setImmediate()) {
      // Under a new identity each time, so that no verdict is remembered.
      expect(await recogniseJvm({ ...entry, start: String(looks++) })).toBeUndefined();
    }
  }
  expect(looks).toBeGreaterThan(40);
});
