import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { vscodeTasksFormat } from "../../server/plugins/stacks/formats/vscode-tasks/format";
import { loadStack } from "../../server/plugins/stacks/loading";
import { packageScripts } from "../../server/plugins/stacks/package-scripts";
import { scratchFiles } from "../support/properties";
import { StackFolder, upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";

const scratch = dirname(scratchFiles()("unused", ""));
const PRINTER = `#!/bin/sh\nprintf '[%s]' "$@"`;
const FOLDER = `it's "my" $app \`a\` (b)`;
const SETTINGS = ".vscode/settings.json";

/** Loads a tasks file in a folder whose name needs every kind of quoting. */
function load(content: object, files: Record<string, string> = {}) {
  const folder = join(mkdtempSync(join(scratch, "project-")), FOLDER);
  const text = JSON.stringify(Array.isArray(content) ? { tasks: content } : content, undefined, 1);
  for (const [name, data] of Object.entries({ ...files, ".vscode/tasks.json": text })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data, { mode: 0o755 });
  }
  const source = { file: join(folder, ".vscode/tasks.json"), overrides: [], environment: { FLAGS: "-a -b" } };
  const stack = loadStack([vscodeTasksFormat], source);
  return { ...stack, folder, byName: Object.fromEntries(stack.services.map((one) => [one.name, one])) };
}

const shell = (label: string, more = {}) => ({ label, type: "shell", command: "true", ...more });
const quoted = (value: string, quoting: string) => ({ value, quoting });
const BUILD = { group: { kind: "build", isDefault: true } };

test.each([
  [{ command: "${workspaceFolder}/go.sh" }, "[]"],
  [{ command: "${workspaceFolder}/go.sh", args: ["${workspaceFolder}/a"] }, "[HERE/a]"],
  [{ command: "${workspaceFolder}/go.sh ${env:FLAGS} && ./go.sh ${cwd}" }, "[-a][-b][HERE]"],
  [
    { command: `./go.sh "\${workspaceFolder}/a b" '\${workspaceFolder}' \\' \${cwd}` },
    "[HERE/a b][HERE]['][HERE]",
  ],
  [{ command: `./go.sh \${workspaceFolder:${FOLDER}} \${workspaceFolderBasename}` }, `[HERE][${FOLDER}]`],
  [{ command: './go.sh "$(./go.sh ${cwd} "${cwd}")" ${cwd}' }, "[[HERE][HERE]][HERE]"],
  [
    { command: './go.sh "`./go.sh ${cwd} "${cwd}"`" $\'\\\'${cwd}\' "${cwd}"' },
    "[[HERE][HERE]]['HERE][HERE]",
  ],
  [{ command: "# it's ${cwd}\n./go.sh a#b ${cwd} $((1<<2)) <<< a\n./go.sh ${cwd}" }, "[a#b][HERE][4][HERE]"],
  [
    { command: "cat <<A; cat <<-'B'\nit's ${cwd}\nA\n\t\"${cwd}\n\tB\n./go.sh ${cwd}" },
    "it's HERE\n\"HERE\n[HERE]",
  ],
  [{ command: "./my tool.sh", args: ["a"] }, "[a]"],
  [{ command: quoted("./my tool.sh", "escape") }, "[]"],
  [{ command: ["./go.sh one", "&&", "./go.sh two"] }, "[one][two]"],
  [
    { command: "./go.sh", args: ["a $V", "$V", "'b c'", "${env:FLAGS}", "${env:NONE}", 1] },
    "[a $V][v][b c][-a -b][1]",
  ],
  [{ command: "./go.sh", args: [quoted("a '$V'", "escape"), quoted("*.json", "escape")] }, "[a 'v'][a.json]"],
  [
    { command: "./go.sh", args: [quoted("it's $V", "strong"), quoted("$V ${cwd}", "weak")] },
    "[it's $V][v HERE]",
  ],
  [{ command: "./go.sh", args: ["a $V"], options: { shell: { quoting: { strong: '"' } } } }, "[a v]"],
  [{ command: "for myFile in a; do ./go.sh ${myFile} ${V} ${file:-b} ${filename}; done" }, "[a][v][b]"],
  [{ command: "./go.sh ${config:tool.level} ${config:tool.home} ${input:place}" }, "[3][HERE/env][HERE/out]"],
  [{ type: "process", command: "${workspaceFolder}/go.sh", args: ["$V", "", ["a", "b"]] }, "[$V][][a b]"],
  [
    {
      command: "false",
      linux: { command: "./go.sh", args: ["l"] },
      osx: { command: "./go.sh", args: ["l"] },
      windows: 1,
    },
    "[l]",
  ],
])("the task %j prints %s", (task, expected) => {
  const inputs = [{ id: "place", type: "promptString", default: "${workspaceFolder}/out" }, "odd"];
  const { services, folder, warnings } = load(
    { tasks: [shell("a", task)], inputs },
    {
      "go.sh": PRINTER,
      "my tool.sh": PRINTER,
      "a.json": "",
      [SETTINGS]: '{"tool.level": 3, /* note */ "tool": {"home": "${workspaceFolder}/env"},}',
    },
  );
  const [{ script, directory }] = services;
  const options = { cwd: directory, env: { PATH: process.env.PATH, V: "v" }, encoding: "utf8" } as const;
  const printed = execFileSync("bash", ["--norc", "-c", script], options);
  expect([printed.replaceAll(folder, "HERE"), warnings]).toEqual([expected, []]);
});

test.each([
  [{ args: "-v" }, /On line \d+, args: expected array/],
  [{ command: { value: "a", quoting: "firm" } }, /command: expected text, a list/],
  [{ options: { env: { A: [] } } }, /options.env.A: expected text/],
  [{ options: { env: { "A=B": "c" } } }, /options.env.A=B/],
  [{ dependsOrder: "random" }, /dependsOrder/],
  [{ command: undefined }, /neither a command nor dependsOn/],
  [{ isBackground: true, problemMatcher: { background: { endsPattern: "(" } } }, /not a regular expression/],
  [{ dependsOn: "nothing" }, /depends on nothing, which is not defined/],
  [{ dependsOn: { type: "cargo", command: "build" } }, /depends on cargo, which is not defined/],
  [{ dependsOn: "odd" }, /cycle: odd → odd/],
  [{ type: "cargo", args: 1, subcommand: "a" }, /type "cargo" are not supported/],
  [{ type: "npm" }, /needs a "script"/],
  [{ command: "a ${workspaceFolder:api}" }, /another folder of a multi-root workspace/],
  [{ command: "rm -r ${workspaceFoldr}/lib" }, /not a variable of VS Code/],
  [{ command: "a ${env.HOME}" }, /not a variable of VS Code/],
  [{ options: { cwd: "${fileDirname}" } }, /known only inside VS Code/],
  [{ options: { shell: { args: ["${command:pick}"] } } }, /known only inside VS Code/],
  [{ command: "${config:python.path}" }, /no plain value in .vscode\/settings.json/],
  [{ command: "${input:none}" }, /not among the file's inputs/],
  [{ command: "${input:asked}" }, /Give that input a default/],
  [{ command: "${input:loop}" }, /refers to itself/],
])("the task %j is disabled with its dependents, and no other", (task, reason) => {
  const { services, warnings } = load({
    inputs: [{ id: "asked" }, { id: "loop", default: "${input:loop}" }],
    tasks: [
      shell("top", { dependsOn: ["fine", "next"] }),
      shell("next", { dependsOn: "odd" }),
      shell("odd", task),
      shell("fine"),
    ],
  });
  const blocked = {
    disabled: true,
    problem: expect.stringMatching(/^It depends on odd, which cannot run\. ./),
  };
  const odd = { name: "odd", disabled: true, problem: expect.stringMatching(reason) };
  expect(services).toMatchObject([blocked, blocked, odd, { name: "fine", disabled: false }]);
  expect(warnings).toEqual(
    ["top", "next", "odd"].map((name) => expect.stringContaining(`${name} cannot run here`)),
  );
});

test("each task of a cycle is disabled, and so is an entry that is no task", () => {
  const { services } = load([
    shell("a", { dependsOn: "b" }),
    shell("b", { dependsOn: "a" }),
    null,
    shell("c"),
  ]);
  expect(services.map(({ problem }) => problem)).toEqual([
    expect.stringContaining("cycle: b → a → b"),
    expect.stringContaining("cycle: b → a → b"),
    "tasks.2 must be an object.",
    undefined,
  ]);
});

test.each([
  [
    [
      shell("clean"),
      shell("build", { group: "build" }),
      shell("t", { group: { kind: "test", isDefault: true } }),
    ],
    [],
  ],
  [[shell("a", { group: { kind: "build", isDefault: "**/*.c" } })], []],
  [[shell("a", BUILD), shell("b", BUILD)], []],
  [{ ...BUILD, tasks: [shell("clean"), shell("publish")] }, []],
  [
    [shell("a", BUILD), shell("b"), shell("c", { runOptions: { runOn: "folderOpen" } })],
    ["a", "c"],
  ],
])("the default tasks of %j are %j", (content, names) => {
  expect(load(content).defaultServices).toEqual(names);
});

test("the file's keys are defaults, and older keys still count", () => {
  const { byName, folder, warnings } = load({
    command: "make",
    args: ["-s"],
    isShellCommand: true,
    options: { cwd: "src", env: { A: "file" }, shell: { args: ["-l"] } },
    tasks: [
      { taskName: "old", identifier: "id", suppressTaskName: false, args: ["$A"], showOutput: "never" },
      {
        label: "own",
        command: "own",
        detail: null,
        options: { env: { B: 1 }, shell: { executable: "zsh", args: ["-c"] } },
      },
      { label: "both", dependsOn: ["id", "own", "old"] },
      { type: "npm", script: "test" },
    ],
  });
  expect(warnings).toEqual([]);
  expect(byName).toMatchObject({
    old: { script: "make -s old $A", shell: ["bash", "-l", "-c"], directory: join(folder, "src") },
    own: { script: "own", shell: ["zsh", "-c"], environment: [{ values: { A: "file", B: "1" } }] },
    both: { script: "", dependsOn: [{ name: "old" }, { name: "own" }] },
    "npm: test": { script: "npm run test", directory: folder },
  });
  expect(load({ command: "make", args: ["all"] }).services).toMatchObject([{ script: "make all" }]);
});

test("the tasks of VS Code's own extensions need no declaring", () => {
  const dependsOn = [
    "tsc: build - tsconfig.json",
    { type: "typescript", tsconfig: "web/tsconfig.json", option: "watch" },
    { type: "npm", script: "dev", path: "web/" },
    "npm: install",
    "gulp: css",
  ];
  const { services, folder } = load(
    [
      { label: "all", dependsOn },
      { label: "serve", type: "npm", script: "dev", path: "web" },
    ],
    { "tsconfig.json": '{"references": []}', "web/node_modules/.bin/tsc": "" },
  );
  const done = "process_completed_successfully";
  expect(services).toMatchObject([
    { dependsOn: [{ condition: done }, { condition: "process_log_ready" }, { name: "serve" }, {}, {}] },
    { script: "npm run dev", directory: join(folder, "web") },
    { name: "tsc: build - tsconfig.json", script: expect.stringMatching(/^tsc -b .*\/tsconfig.json'$/) },
    { name: "tsc: watch - web/tsconfig.json", script: expect.stringMatching(/\.bin\/tsc' -p .* --watch$/) },
    { script: "npm install" },
    { script: "gulp css" },
  ]);
});

test("grunt and jake run the project's own program, and only grunt takes args", () => {
  const { services, folder } = load(
    [
      { type: "grunt", task: "copy:my files", args: ["--base", "${workspaceFolder}"] },
      { label: "all", dependsOn: "jake: docs" },
    ],
    { "node_modules/.bin/grunt": PRINTER, "node_modules/.bin/jake": PRINTER },
  );
  const printed = services.map(({ name, script }) => [name, String(execFileSync("bash", ["-c", script]))]);
  expect(printed).toEqual([
    ["grunt: copy:my files", `[copy:my files][--base][${folder}]`],
    ["all", ""],
    ["jake: docs", "[docs]"],
  ]);
});

test.each([
  [
    "$tsc-watch",
    "10:00:01 AM - Found 1 error. Watching for file changes.",
    "Starting compilation in watch mode",
  ],
  ["$tsgo-watch", "build finished in 0.2s", "build starting at 10:00:01 AM"],
])("%s is ready at %j", (problemMatcher, ending, beginning) => {
  const [{ readyPattern }] = load([shell("a", { isBackground: true, problemMatcher })]).services;
  expect([ending, beginning].map((line) => new RegExp(readyPattern).test(line))).toEqual([true, false]);
});

test("a background task is ready by its matcher, and one that is not known gets a warning", () => {
  const watch = (label: string, problemMatcher) => shell(label, { isBackground: true, problemMatcher });
  const { services, warnings } = load({
    declares: [{ name: "own", background: { endsPattern: { regexp: "^done" } } }],
    tasks: [
      watch("a", ["$tsc", { base: "$own" }]),
      watch("b", "$other"),
      { label: "c", dependsOn: ["a", "b"] },
    ],
  });
  expect(services[0].readyPattern).toBe("^done");
  expect(warnings).toEqual([
    expect.stringContaining("matcher of b, so its dependents wait only for its start"),
  ]);
});

test("a step of a sequence holds back what the next step depends on too", () => {
  const { byName } = load([
    { label: "all", dependsOn: ["clean", "build"], dependsOrder: "sequence" },
    shell("clean", { dependsOn: "setup" }),
    shell("build", { dependsOn: ["setup", "compile"] }),
    shell("compile"),
    shell("setup"),
  ]);
  expect(byName.compile.dependsOn).toMatchObject([{ name: "clean", orderOnly: true }]);
  expect(byName.setup.dependsOn).toEqual([]);
});

test.each([
  [{}, "npm run dev"],
  [{ "pnpm-lock.yaml": "" }, "pnpm run dev"],
  [{ "../pnpm-workspace.yaml": "" }, "pnpm run dev"],
  [{ "web/bun.lock": "" }, "bun run dev"],
  [{ "../yarn.lock": "", "../package.json": '{"workspaces": ["*"]}' }, "yarn run dev"],
  [{ "../yarn.lock": "" }, "npm run dev"],
  [{ "yarn.lock": "", "package-lock.json": "" }, "npm run dev"],
  [{ "package-lock.json": "", "package.json": '{"packageManager": "pnpm@9.1.0"}' }, "pnpm run dev"],
  [{ "yarn.lock": "", [SETTINGS]: '{"npm.packageManager": "auto"}' }, "yarn run dev"],
  [
    { "yarn.lock": "", [SETTINGS]: '{"npm.packageManager": "bun", "npm.runSilent": true}' },
    "bun run --silent dev",
  ],
  [{ [SETTINGS]: '{"npm.packageManager": "bun", "npm.scriptRunner": "node"}' }, "node --run dev"],
])("with %j, an npm task runs %s", (files, script) => {
  expect(load([{ type: "npm", script: "dev", path: "web" }], files).services).toMatchObject([{ script }]);
});

test("a package's scripts are run by the manager of the workspace around it", () => {
  const { folder } = load([shell("a")], {
    "pnpm-lock.yaml": "",
    "web/package.json": '{"scripts": {"dev": "x"}}',
  });
  expect(packageScripts(join(folder, "web"))).toMatchObject([{ command: "pnpm run dev" }]);
});

describe.concurrent("on a server", () => {
  const porthole = sharedPorthole({ env: { WORKERS: "4" } });
  const fileOf = (...tasks: object[]) => ({ ".vscode/tasks.json": JSON.stringify({ tasks }) });

  test("a task has a terminal, and null takes a variable away", async () => {
    const task = {
      command: "test -t 1 && echo ${WORKERS-unset}",
      options: { env: { WORKERS: null } },
      ...BUILD,
    };
    await using stack = await upStack(porthole, fileOf(shell("a", task)));
    await stack.until({ a: "completed" });
    expect(await stack.outputOf("a")).toBe("unset\r\n");
  });

  test("env_name is refused, since only pm2's files have such a choice", async () => {
    await using stack = new StackFolder(porthole, fileOf(shell("a", BUILD)));
    await expect(stack.up({ env_name: "production" })).rejects.toThrow("only a pm2 file");
  });

  test("with no default task none runs, and a named one runs alone", async () => {
    const logged = (label: string) => shell(label, { command: `echo ${label} >> log` });
    await using stack = new StackFolder(porthole, fileOf(logged("publish"), logged("lint")));
    await expect(stack.up()).rejects.toThrow("publish, lint");
    await stack.up({ services: ["lint"] });
    await stack.until({ lint: "completed" });
    expect(stack.lines("log")).toEqual(["lint"]);
  });
});
