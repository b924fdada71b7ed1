import { appendFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { procfileFormat } from "../../server/plugins/stacks/formats/procfile";
import { StackFile } from "../../server/plugins/stacks/stack-file";
import { scratchFiles } from "../support/properties";

const write = scratchFiles();

test("a file that was read in the middle of a save is read again", () => {
  const file = write("Procfile", "web: serve\n");
  const unsaved = ["worker: work\n"];
  const savedAfterTheRead = {
    ...procfileFormat,
    load(reading) {
      const definition = procfileFormat.load(reading);
      for (const rest of unsaved.splice(0)) appendFileSync(file, rest);
      return definition;
    },
  };
  const source = { file, overrides: [], environment: {} };
  const stackFile = new StackFile(
    () => [savedAfterTheRead],
    () => source,
    () => {},
  );
  onTestFinished(() => stackFile.close());
  const names = () => stackFile.loaded.services.map(({ name }) => name);

  stackFile.refresh();
  expect(names()).toEqual(["web"]);
  stackFile.refresh();
  expect(names()).toEqual(["web", "worker"]);
});
