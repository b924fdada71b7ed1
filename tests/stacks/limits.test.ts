import { expect, test } from "vitest";
import { parseDotenv } from "../../shared/dotenv";
import { processComposeFormat } from "../../server/plugins/stacks/formats/process-compose/format";
import { procfileFormat } from "../../server/plugins/stacks/formats/procfile";
import { vscodeTasksFormat } from "../../server/plugins/stacks/formats/vscode-tasks/format";
import { loadStack } from "../../server/plugins/stacks/loading";
import { scratchFiles } from "../support/properties";

const write = scratchFiles();

/** Loads the first of these files. */
function load(files: string | Record<string, string>) {
  write(".env", "");
  const all = typeof files === "string" ? { "process-compose.yaml": files } : files;
  const [file] = Object.entries(all).map(([name, content]) => write(name, content));
  const source = { file, overrides: [], environment: { BIG: "a".repeat(100_000) } };
  return loadStack([processComposeFormat, procfileFormat, vscodeTasksFormat], source);
}

const times = (count: number, make: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => make(index)).join("");
const running = (command: string) => `processes:\n  a:\n    command: '${command}'\n`;
const tasks = (list: string) => ({ "tasks.json": `{"tasks": [${list}]}` });
const doubling = times(40, (index) => `x-${index + 1}: &a${index + 1} [*a${index}, *a${index}]\n`);
const ninefold = times(6, (index) => `x-${index + 1}: &a${index + 1} [${times(9, () => `*a${index},`)}]\n`);
const TOO_MUCH = "over the limit of 16 MB";

test.each([
  ["variables", running("${BIG}".repeat(200)), TOO_MUCH],
  ["templates", `vars: {A: "\${BIG}"}\n${running("{{.A}}".repeat(200))}`, TOO_MUCH],
  ["replicas", `${running("${BIG}")}    replicas: 200`, TOO_MUCH],
  [
    "a Procfile's .env",
    { Procfile: times(200, (n) => `p${n}: x\n`), ".env": `A=${"a".repeat(100_000)}` },
    TOO_MUCH,
  ],
  ["a task's variables", tasks(`{"command": "${"${env:BIG}".repeat(200)}"}`), TOO_MUCH],
  ["aliases", `x-0: &a0 a\n${doubling}`, "with its aliases written out, it is over the limit of 4 MB"],
  ["six levels of nine aliases", `x-0: &a0 lol\n${ninefold}${running("x")}`, "over the limit of 4 MB"],
  [
    "keys within keys",
    `x-a: ${"{? ".repeat(50)}[a]${" : 1}".repeat(50)}`,
    "a key here is itself a map or a list",
  ],
  ["an alias of itself", "x-a: &a [*a]", "line 1: bad YAML: *a has no anchor that ends before it"],
  ["a repeated key", `${running("x")}    command: y`, "line 4: bad YAML: Map keys must be unique"],
  ["deep YAML", `x-a: ${"[".repeat(64)}${"]".repeat(64)}`, "nest more than 64 deep"],
  ["deep JSON", tasks("[".repeat(100_000)), "line 1: bad JSON: it nests more than 64 deep"],
  ["many tasks", tasks('{"command": "x"},'.repeat(1001)), "more than 1000 services"],
  ["many lines", { Procfile: times(1001, (n) => `p${n}: x\n`) }, "more than 1000 services"],
  [
    "sequences",
    tasks(`{"dependsOrder": "sequence", "dependsOn": [${times(501, (n) => `"npm: s${n}",`)}]}`),
    "more than 500 steps",
  ],
  [
    "a chain of files",
    Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`f${n}.yaml`, `extends: f${n + 1}.yaml`])),
    "more than 100 files",
  ],
])("a stack file is refused for %s", (_what, files, message) => {
  expect(() => load(files)).toThrow(
    expect.objectContaining({ code: "invalid_input", message: expect.stringContaining(message) }),
  );
});

test.each([
  ["a replacement", "${BIG//a/${BIG}}", "a replacement would add over 120000 characters"],
  ["a pattern", `\${BIG#${"*a".repeat(101)}}`, "a pattern is over 200 characters"],
  ["nested variables", `${"${A:-".repeat(12)}${"}".repeat(12)}`, "cannot be expanded"],
  ["brackets", `{{${"(".repeat(65)}1${")".repeat(65)}}}`, "nest more than 64 deep"],
])("a process is disabled for %s", (_what, command, message) => {
  expect(load(running(command))).toMatchObject({
    services: [{ disabled: true, problem: expect.any(String) }],
    warnings: [expect.stringContaining(message)],
  });
});

test("warnings past 200 are counted", () => {
  const { warnings } = load({ Procfile: "a: x", ".env": "bad\n".repeat(250) });
  expect(warnings.slice(200)).toEqual(["50 more warnings are left out."]);
});

test("a .env cannot multiply one value without end, and keeps what fits", () => {
  const text = `A=${"a".repeat(100_000)}\n${times(20, (n) => `B${n}=$A\n`)}C=$A$A\nLAST=1`;
  const { variables: values, badLines } = parseDotenv(text, { environment: {} });
  expect([Object.keys(values).length, values.LAST]).toEqual([21, "1"]);
  expect(badLines.map(({ line, reason }) => `${line}: ${reason}`)).toEqual([
    "21: the value of B19 takes the file's values past 2 MB",
    "22: the value of C is too long",
  ]);
});
