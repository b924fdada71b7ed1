import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { processComposeFormat } from "../../server/plugins/stacks/formats/process-compose/format";
import { vscodeTasksFormat } from "../../server/plugins/stacks/formats/vscode-tasks/format";
import { parseConfig } from "../../server/store/config-parser";
import { stackLoader } from "../support/load-stack";

const loadFiles = stackLoader([processComposeFormat, vscodeTasksFormat]);
const load = (text: string, others = {}, source = {}) =>
  loadFiles({ "process-compose.yaml": text, ...others }, source);
const overridden = (text: string, override: string) =>
  load(text, { "override.yaml": override }, { overrides: ["override.yaml"] });
const disabledIn = ({ services }) => services.filter(({ disabled }) => disabled).map(({ name }) => name);

test("mcp and PC_DISABLED_PROCESSES disable a process, which can still be started by name", () => {
  const file = `processes:
  tool: {command: x, mcp: {type: tool}, is_disabled: "false"}
  a: {command: x, is_disabled: "false"}
  ab: {command: x}
  many: {command: x, replicas: 2}`;
  const listed = load(file, {}, { environment: { PC_DISABLED_PROCESSES: "a, many-1,none" } });
  expect(disabledIn(listed)).toEqual(["tool", "a", "many-1"]);
  expect(listed.services.filter(({ problem }) => problem)).toEqual([]);
  const settings = { ".pc_env": "PC_DISABLED_PROCESSES=many" };
  expect(disabledIn(load(file, settings))).toEqual(["tool", "many-0", "many-1"]);
  expect(disabledIn(load(file, settings, { environment: { PC_DISABLED_PROCESSES: "" } }))).toEqual(["tool"]);
});

test(".pc_env lies under the environment, and PC_NAMESPACES chooses what comes up", () => {
  const { named, warnings } = load(
    "processes: {a: {command: 'x ${A} ${B}', namespace: web}, b: {command: x}}",
    { ".pc_env": "A=file\nB=file\nPC_NAMESPACES=web,db\nPC_CONFIG_FILES=a.yaml" },
    { environment: { B: "shell" } },
  );
  expect([named.a.script, named.a.disabled, named.b.disabled]).toEqual(["x file shell", false, true]);
  expect(named.a.environment[0]).toEqual({ values: { A: "file", PC_PROC_NAME: "a", PC_REPLICA_NUM: "0" } });
  expect(warnings).toEqual([expect.stringContaining("PC_CONFIG_FILES is ignored")]);
});

test("PC_DISABLE_DOTENV keeps .env out", () => {
  const source = { environment: { PC_DISABLE_DOTENV: "1" } };
  const { named } = load("processes: {a: {command: 'echo ${A:-none}'}}", { ".env": "A=1" }, source);
  expect(named.a.script).toBe("echo none");
});

test("an override adds to an entrypoint, and all of it is shown", () => {
  const { named } = overridden(
    "processes: {a: {entrypoint: [echo, one]}}",
    "processes: {a: {entrypoint: [two]}}",
  );
  expect(named.a).toMatchObject({ script: "echo one two", command: "echo one two" });
});

test("an override's false, 0 and no count, and it may extend the main file", () => {
  const { named } = overridden(
    `processes:
  a: {entrypoint: [echo, a], disabled: true, is_tty: true, availability: {restart: always, max_restarts: 3}}
  b: {command: b, is_disabled: "true"}
  c: {command: c, disabled: true}
  d: {extends: c, disabled: false}`,
    `extends: ./process-compose.yaml
processes:
  a: {disabled: false, is_tty: false, availability: {restart: no, max_restarts: 0}}
  b: {disabled: false, command: ""}
  c: {description: still off}`,
  );
  expect(named).toMatchObject({
    a: { script: "echo a", disabled: false, terminal: false },
    b: { script: "b", disabled: false },
    c: { disabled: true },
    d: { disabled: false },
  });
  expect(named.a.restart).toEqual({ when: "no" });
});

test.each([
  [String.raw`send_keys: '\x03'`, "\x03"],
  [String.raw`send_keys: "\x03"`, "\x03"],
  [String.raw`send_keys: ':q\r\n\t\e\X1b\033\\n\q\x'`, ":q\r\n\t\x1b\x1b\x0033\\n\\q\\x"],
  [String.raw`send_keys: 'é\xc3\xa9'`, "éé"],
  ["send_keys: q, command: stop", undefined],
])("shutdown: {%s} types %j", (shutdown, keys) => {
  const { named } = load(`processes: {a: {command: x, is_tty: true, shutdown: {${shutdown}}}}`);
  expect(named.a.shutdown.keys).toBe(keys);
});

test("a probe's working_dir starts from the stack's folder, and is the process's by default", () => {
  const { named, folder } = load(`processes:
  a:
    command: x
    working_dir: api
    readiness_probe: {exec: {command: x, working_dir: checks}}
    liveness_probe: {exec: {command: x}}`);
  expect([named.a.readiness.check, named.a.liveness.check]).toMatchObject([
    { directory: join(folder, "checks") },
    { directory: join(folder, "api") },
  ]);
});

test("a name alone in environment leaves the variable as it is", () => {
  const { named } = load("environment: [HOME, A=1]\nprocesses: {a: {command: x, environment: [A, B=, '']}}");
  const values = Object.assign({}, ...named.a.environment.map((layer) => "values" in layer && layer.values));
  expect(values).toEqual({ A: "1", B: "", PC_PROC_NAME: "a", PC_REPLICA_NUM: "0" });
});

test("is_strict lets through every key that process-compose lets through", () => {
  const { named } = load(`is_strict: true
log_location: x
log_level: info
log_length: 1
log_format: x
log_configuration: {no_color: true}
is_tui_disabled: true
mcp_server: {port: 1}
file_names: []
env_file_names: []
dot_env_vars: {}
shell: {shell_command: sh, elevated_shell_command: sudo, elevated_shell_argument: -S}
processes:
  a:
    name: a
    command: x
    log_location: x
    log_configuration: {}
    truncate_log: true
    monitor_for: silence
    monitor_silence_threshold: 5s
    disable_ansi_colors: true
    is_elevated: false
    original_config: x
    replica_num: 0
    replica_name: a
    executable: x
    args: []
    readiness_probe: {http_get: {port: 80, num_port: 80}}
    availability: {unchecked: 1}`);
  expect(named.a.disabled).toBe(false);
});

test("is_strict covers the overrides too", () => {
  expect(() =>
    overridden("is_strict: true\nprocesses: {a: {command: x}}", "processes: {a: {log_levl: x}}"),
  ).toThrow("override.yaml, line 1: processes.a.log_levl is not a known key");
});

test.each([
  ["{command: x, readiness_probe: {period_seconds: 1}}", "readiness_probe has nothing to check"],
  [
    "{command: x, liveness_probe: {http_get: {port: '${SECRET}'}}}",
    "liveness_probe has a scheme, host or port",
  ],
  ["{command: x, ready_log_line: up, readiness_probe: {exec: {command: x}}}", "Keep one"],
  ["{command: x, availability: {restart: '${SECRET}'}}", "availability has a bad value"],
  ["{command: [a, b]}", "command has a bad value"],
  ["{entrypoint: {a: b}}", "entrypoint has a bad value"],
  ["{command: x, working_dir: [a]}", "working_dir has a bad value"],
  ["{command: x, replicas: many}", "replicas has a bad value"],
  ["{command: x, environment: [{A: b}]}", "environment has a bad value"],
  ["{command: x, depends_on: [good]}", "depends_on has a bad value"],
  ["{command: x, depends_on: {good: {condition: process_log_ready}}}", "ready_log_line"],
  ["{command: '{{ ${SECRET} .X }}'}", "command has a template"],
  ["{command: x, environment: ['A={{']}", "environment has a template"],
  ["{command: 'echo ${KEY:?set it}'}", "cannot be filled in"],
  ["{command: x, is_elevated: true}", "is_elevated"],
  ["{extends: '${SECRET}'}", "not defined"],
  ["npm start", "not a map"],
])("%s is disabled with the reason, and the others are not", (odd, reason) => {
  const stack = load(`processes:\n  good: {command: x}\n  odd: ${odd}\n  heir: {extends: odd}`, {
    ".env": "SECRET=hunter2",
  });
  expect(disabledIn(stack)).toEqual(["odd", "heir"]);
  expect(stack.named.odd.problem).toContain(reason);
  expect(stack.named.odd.problem).not.toContain("hunter2");
  expect(stack.warnings[0]).toContain(`line 3: odd is disabled. ${stack.named.odd.problem}`);
});

test("a ${…} that fails outside the processes refuses the file", () => {
  expect(() => load("processes: {a: {command: x}}\nenvironment: ['A=${KEY:?set it}']")).toThrow(
    "line 2: KEY is not set: set it",
  );
});

test("files are paired in process-compose's order, and Docker's are left out", () => {
  const { folder } = load("processes: {a: {command: x}}", {
    "process-compose.yml": "",
    "compose.yaml": "services: {}",
    "compose.override.yml": "volumes: {}",
    "process-compose.override.yaml": "",
    "process-compose.override.yml": "",
  });
  const found = processComposeFormat.discover(folder, readdirSync(folder).toSorted());
  expect(found.map(({ file, overrides }) => [file, ...overrides].map((path) => basename(path)))).toEqual([
    ["process-compose.yml", "process-compose.override.yml"],
    ["process-compose.yaml", "process-compose.override.yml"],
  ]);
});

test.each([
  ['"echo a', '"'],
  ["'echo a", "'"],
  [String.raw`"echo \"a\"`, '"'],
  ["[echo, a", "["],
  ["[echo, [a]", "["],
  ["{a: b", "{"],
  ["[a, {b: c]", "{"],
  ['["a, b]', '"'],
])("YAML with %s is reported at its own line", (value, mark) => {
  for (const rest of [
    "\n",
    "\n\n",
    `\n    x: 1\n  b:\n    command: "b"\n    y: ['c']\n`,
    '\n      more: "b"\n',
  ]) {
    const text = `processes:\n  a:\n    command: ${value}${rest}`;
    if (rest.includes("more") && value.startsWith('["')) continue;
    const problem = `the ${mark} on this line is not closed`;
    expect(() => load(text)).toThrow(`line 3: bad YAML: ${problem}`);
    expect(() => parseConfig(text, "config.yaml", [])).toThrow(`line 3: ${problem}`);
  }
});

test.each([
  ['{\n  "tasks": [\n    {"label": "a}\n  ]\n}\n', 'line 3: bad JSON: the "'],
  ['{\n  "tasks": [\n    {\n      "label": "a"\n  ]\n}\n', "line 3: bad JSON: the {"],
  ['{\n  "tasks": [\n    {"label": "a"}\n}\n', "line 2: bad JSON: the ["],
  ['{\n  "tasks": [],\n  "options": {\n    "cwd": "a"\n}\n', "line 3: bad JSON: the {"],
  ['{\n  "tasks": []\n\n', "line 1: bad JSON: the {"],
  ['{\n  /* "tasks": []\n}\n', "line 2: bad JSON: the /*"],
])("JSON that is left open is reported at its own line (%#)", (text, message) => {
  expect(() => loadFiles({ "tasks.json": text })).toThrow(message);
});

test("a no-break space in a command gets a warning", () => {
  expect(load("processes:\n  a:\n    command: go\u00a0run .").warnings).toEqual([
    expect.stringContaining("line 3: the command of a has a no-break space"),
  ]);
});
