import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { processComposeFormat } from "../../server/plugins/stacks/formats/process-compose/format";
import { procfileFormat } from "../../server/plugins/stacks/formats/procfile";
import { vscodeTasksFormat } from "../../server/plugins/stacks/formats/vscode-tasks/format";
import { loadStack } from "../../server/plugins/stacks/loading";
import {
  damaged,
  expectResultOrRefusal,
  ODD_CHARACTERS,
  scratchFiles,
  textOf,
  waysToSave,
} from "../support/properties";

const FORMATS = [processComposeFormat, procfileFormat, vscodeTasksFormat];
const write = scratchFiles();

function load(name: string, content: string, { dotenv = "", environment = {} } = {}) {
  write(".env", dotenv);
  return loadStack(FORMATS, { file: write(name, content), overrides: [], environment });
}

const PUNCTUATION = ["a", " ", ": ", " #", "'", '"', "\\", "- ", "[", "*", "&", ...ODD_CHARACTERS];
const names = fc.constantFrom("web", "db-1", "environment", "constructor", "007", "true");
const commands = fc.uniqueArray(
  fc.tuple(
    names,
    textOf(PUNCTUATION).map((text) => `x${text}x`),
  ),
  { minLength: 1, maxLength: 4, selector: ([name]) => name },
);

test.each([
  ["Procfile", (all) => all.map(([name, command]) => `# note\n\n${name}: ${command}`).join("\n")],
  [
    "process-compose.yaml",
    (all) => stringify({ processes: new Map(all.map(([name, command]) => [name, { command }])) }),
  ],
  [
    "tasks.json",
    (all) => {
      const tasks = all.map(([label, command]) => ({ label, command, type: "shell" }));
      return `// note\n${JSON.stringify({ tasks }, undefined, 2)}`;
    },
  ],
])("%s gives any commands back, however it is saved", (file, print) => {
  const property = fc.property(commands, waysToSave, (all, save) => {
    const { services, warnings } = load(file, save(print(all)));
    const others = warnings.filter((warning) => !warning.includes("(U+2028)"));
    expect([services.map(({ name, script }) => [name, script]), others]).toEqual([all, []]);
  });
  fc.assert(property);
});

const secret = textOf([...PUNCTUATION, "\n", "${V}", "$$", "\ue0000\ue001"]);

test("no value of a variable can change the shape of the YAML, or show in the command as written", () => {
  const property = fc.property(secret, fc.constantFrom("", "'", '"'), (V, quote) => {
    const file = `processes:\n  a:\n    command: ${quote}x \${V}${quote}`;
    expect(load("process-compose.yaml", file, { environment: { V } }).services).toMatchObject([
      { script: `x ${V}`, command: "x ${V}" },
    ]);
  });
  fc.assert(property);
});

test(".env gives the same variables however it is saved", () => {
  const property = fc.property(
    textOf(["A=", "B=", "$A", "'", '"', "\n", " #", "x"]),
    waysToSave,
    (text, save) => {
      const read = (dotenv: string) => load("Procfile", "a: x", { dotenv });
      expect(read(save(text))).toEqual(read(text));
    },
  );
  fc.assert(property);
});

test("each argument of a VS Code process task stays one word, with its variables filled in once", () => {
  const folder = dirname(write("tasks.json", ""));
  const pieces = [
    "${env:V}",
    "${env:NONE}",
    "${input:i}",
    "${workspaceFolder}",
    "${userHome}",
    "${/}",
    "${X}",
  ];
  const argument = fc.array(fc.constantFrom(...pieces, ...PUNCTUATION), { maxLength: 4 });
  const property = fc.property(fc.array(argument, { maxLength: 4 }), secret, (words, V) => {
    const values = [V, "", V, folder, homedir(), "/", "${X}"];
    const args = words.map((parts) => parts.join(""));
    const file = { inputs: [{ id: "i", default: "${env:V}" }], tasks: [{ command: "run", args }] };
    const [{ script, command }] = load("tasks.json", JSON.stringify(file), { environment: { V } }).services;
    const filled = words.map((parts) => parts.map((part) => values[pieces.indexOf(part)] ?? part).join(""));
    // With a socket for its input, bash may take itself for a remote shell and read ~/.bashrc.
    const flags = ["--norc", "-c", `printf '%s\\0' ${script} ${command}`];
    const printed = execFileSync("bash", flags, { encoding: "utf8" });
    expect(printed.split("\0")).toEqual(["run", ...filled, "run", ...args, ""]);
  });
  fc.assert(property);
});

const COMPOSE = `vars: {N: 1}
x-base: &base {working_dir: "\${D:-.}", environment: [A=b]}
processes:
  db: {<<: *base, command: 'db {{if eq .N 1}}{{"a"}}{{end}}', ready_log_line: up, replicas: 2}
  web:
    extends: db
    entrypoint: [a, b]
    depends_on: {db: {condition: process_log_ready}}
    liveness_probe: {http_get: {port: 80}}`;
const TASKS = `{"inputs": [{"id": "i"}], "tasks": [
  {"label": "a", "command": "x", "args": [{"value": "\${input:i}"}], "isBackground": true,
    "problemMatcher": {"background": {"endsPattern": "up"}}},
  {"label": "b", "dependsOn": ["a", "npm: c"], "dependsOrder": "sequence", "options": {"cwd": "d"}}]}`;
const SLIPS = [...PUNCTUATION, "\n", "{", "}", "]", ",", "${", "{{", "(", "null", "*base", "\\u0000", "\0"];

test.each([
  ["process-compose.yaml", COMPOSE],
  ["tasks.json", TASKS],
  ["Procfile", "web: a\nweb2: b"],
])("a damaged %s loads, or is refused with its name", (file, text) => {
  expect(load(file, text).services.length).toBeGreaterThan(1);
  const property = fc.property(damaged(text, SLIPS), (content) =>
    expectResultOrRefusal(() => load(file, content), new RegExp(`/${file}(, line \\d+)?: `)),
  );
  fc.assert(property);
});
