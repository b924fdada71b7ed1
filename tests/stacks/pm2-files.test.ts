import { chmodSync, existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { pm2Format } from "../../server/plugins/stacks/formats/pm2/format";
import { projectAround } from "../../server/plugins/stacks/formats/pm2/project-bounds";
import { loadStack } from "../../server/plugins/stacks/loading";
import { afterEnding } from "../../server/plugins/stacks/supervision/restart-policy";
import { idleRecord } from "../../server/plugins/stacks/supervision/record-states";
import { stackLoader } from "../support/load-stack";

const loadFiles = stackLoader([pm2Format]);
const SCRIPTS = { "app.js": "", "job.sh": "" };
const loadScript = (code: string, others = {}, source = {}) =>
  loadFiles({ "ecosystem.config.js": code, ...SCRIPTS, ...others }, source);
const loadApps = (apps: unknown[], others = {}, source = {}) =>
  loadFiles({ "ecosystem.json": JSON.stringify({ apps }, null, 1), ...SCRIPTS, ...others }, source);
const loadApp = (app: object, others = {}) =>
  loadApps([{ name: "a", script: "app.js", ...app }], others).services[0];
const variablesOf = ({ environment }) => environment[0].values;

test.each([
  ["ecosystem.config.js", 'module.exports = {apps: [{script: "app.js"}, false]}'],
  ["ecosystem.config.cjs", '#!/usr/bin/env node\n"use strict"; exports.apps = {script: "app.js"} // end'],
  [
    "ecosystem.config.mjs",
    'import {join} from "node:path";\nconst __dirname = import.meta.dirname;\nexport default {apps: [{script: "app.js", cwd: join(__dirname)}]}',
  ],
  ["dev.config.js", 'export const apps = [{exec: "app.js"}]'],
  ["ecosystem.json", '\ufeff{\r\n// A note\r\n"apps": [{"script": "app.js"},]}'],
  ["process.json", "{apps: [{script: 'app.js'}]}"],
  ["package.json", '{"name": "shop", "pm2": [{"cmd": "app.js"}]}'],
  ["app.json", '{"script": "app.js"}'],
  ["ecosystem.yaml", "x: &x {script: app.js}\napps:\n  - <<: *x"],
  ["process.yml", "- script: app.js"],
])("%s is read", (name, text) => {
  const { format, services, warnings, folder } = loadFiles({ [name]: text, ...SCRIPTS });
  expect({ format, services, warnings }).toMatchObject({
    format: "pm2",
    services: [{ name: "app", command: "node app.js", directory: folder, disabled: false }],
    warnings: [],
  });
});

test("its files are found without being evaluated, the usual one first", () => {
  const { folder } = loadFiles({
    "process.yml": "apps: [{script: a.js}]",
    "app.json": '{"expo": {}}',
    "ecosystem.a.json": "",
    "ecosystem.config.cjs": "for (;;);",
    "vite.config.js": "",
  });
  expect(
    pm2Format.discover(folder, readdirSync(folder).toSorted()).map(({ file }) => basename(file)),
  ).toEqual(["ecosystem.config.cjs", "ecosystem.a.json", "process.yml"]);
});

test.each([
  [
    { args: `a "b c" --d='e f' $HOME;`, interpreter_args: "--no-warnings" },
    String.raw`node --no-warnings ./app.js a 'b c' '--d='"'"'e f'"'" '$HOME;'`,
  ],
  [{ script: "job.sh", args: [1, "", true] }, "bash FOLDER/job.sh 1 '' true"],
  [{ script: "job.sh", interpreter: "none", node_args: "-x" }, "FOLDER/job.sh"],
  [{ script: "bin/www" }, "node ./bin/www"],
  [{ script: "bin/shim" }, "FOLDER/bin/shim"],
  [{ script: "my app.js" }, "node './my app.js'"],
  [{ script: "sleep", args: "5" }, "sleep 5"],
  [{ script: "npm run dev && echo $A" }, "npm run dev && echo $A"],
])("%j runs as %s", (app, script) => {
  const service = loadApp(app, {
    "bin/www": "#!/usr/bin/env node",
    "bin/shim": "#!/bin/sh",
    "my app.js": "",
  });
  expect(service.script.replace(service.directory, "FOLDER")).toBe(script);
});

test.each([
  [{ script: undefined }, "no script"],
  [{ script: "serve" }, "file server"],
  [{ instances: "many" }, "instances has a bad value"],
  [{ instances: 5000 }, "instances has a bad value"],
  [{ max_memory_restart: "lots" }, "max_memory_restart has a bad value"],
  [{ args: { a: 1 } }, "args has a bad value"],
  [{ env: "production" }, "env has a bad value"],
  [{ kill_timeout: -1 }, "kill_timeout has a bad value"],
  [{ cron_restart: "61 * * * *" }, "cron_restart"],
  [{ interpreter: "node@0.0.1" }, "nvm"],
  [{ user: "someone-else" }, "another user"],
])("an app with %j is disabled with the reason, and the others are not", (odd, reason) => {
  const { named, warnings } = loadApps([{ script: "app.js" }, { name: "odd", script: "app.js", ...odd }]);
  expect(named).toMatchObject({
    app: { disabled: false },
    odd: { disabled: true, problem: expect.stringContaining(reason) },
  });
  expect(warnings).toEqual([expect.stringMatching(/line \d+: odd is disabled/)]);
});

test("a relative folder of an app's PATH starts from the app's directory", () => {
  const folder = loadApp({}, { "api/venv/tool": "" }).directory;
  chmodSync(join(folder, "api/venv/tool"), 0o755);
  const app = { script: "tool", cwd: join(folder, "api"), interpreter: "sh", env: { PATH: "venv" } };
  expect(loadApp(app).script).toBe(`sh ${folder}/api/venv/tool`);
});

test("nothing is dropped or ignored in silence", () => {
  const { services, warnings } = loadFiles(
    {
      "pm2.yaml": `apps:
  - {script: app.js, out_file: out.log, vizion: false, colour: red}
  - {script: app.js, autostart: false}
  - {script: echo a, name: b, args: c, env_test: {}}
  - {script: later.js}
static: [{path: public, port: 8080}]`,
      ...SCRIPTS,
    },
    { envName: "prod" },
  );
  expect(services.map(({ name, disabled }) => `${name} ${disabled}`)).toEqual([
    "app false",
    "app-2 true",
    "b false",
    "later false",
    "static true",
  ]);
  expect(warnings).toEqual(
    [
      /line 2: .* ignored: out_file, colour\./,
      /line 3: two apps are named app/,
      /line 4: b has a space/,
      /line 5: .*later.js, which does not exist/,
      /no app has env_prod.* has test/,
      /line 6: static is disabled/,
    ].map((form) => expect.stringMatching(form)),
  );
});

test("instances become services in fork mode, and one service in cluster mode", () => {
  const { services, named, warnings } = loadApps([
    {
      name: "fork",
      script: "app.js",
      exec_mode: "fork",
      instances: 2,
      instance_var: "N",
      increment_var: "PORT",
      port: 3000,
    },
    { name: "sh", script: "job.sh", instances: "max" },
    { name: "web", script: "app.js", instances: 3, max_memory_restart: "100M" },
    { name: "npm", script: "npm start", exec_mode: "cluster", instances: 2 },
  ]);
  expect(variablesOf(named["fork-1"])).toEqual({ name: "fork", N: "1", PORT: "3001" });
  expect(services).toHaveLength(4 + availableParallelism());
  expect(named.web.memoryLimitMb).toBe(364);
  expect(warnings).toEqual([
    expect.stringMatching(/web is in cluster mode.* 3 workers/),
    expect.stringMatching(/npm is in cluster mode.* one copy runs/),
  ]);
});

test("watch, cron_restart, max_memory_restart and kill_timeout reach the definition", () => {
  const app = {
    cwd: "api",
    watch: ["src", "conf/*.json"],
    ignore_watch: "src/gen **/*.log other",
    watchDelay: 700,
  };
  const service = loadApp({
    ...app,
    cron: "0 3 * * *",
    max_memory_restart: "1G",
    kill_timeout: "4000",
    treekill: false,
  });
  const never = ["*node_modules*", ".git"];
  expect(service).toMatchObject({
    watch: {
      debounceMs: 700,
      roots: [
        { path: join(service.directory, "src"), include: [], exclude: [...never, "./gen", "**/*.log"] },
        { path: join(service.directory, "conf"), include: ["./*.json"], exclude: [...never, "**/*.log"] },
      ],
    },
    restartTimes: { cron: "0 3 * * *" },
    memoryLimitMb: 1024,
    shutdown: { signal: 2, timeoutSeconds: 4, leaderOnly: true },
  });
  expect(loadApp({ watch: true }).watch.roots).toMatchObject([{ exclude: [...never, ".*"] }]);
  expect(Object.keys(loadApp({ watch: false, cron_restart: 0 }))).toEqual(Object.keys(loadApp({})));
});

test.each([
  [{}, Array(20).fill(0), [...Array(15).fill(0), "failed"]],
  [
    { max_restarts: 3, min_uptime: "5s", restart_delay: 200 },
    [1, 1, 6, 1, 1, 1],
    [0.2, 0.2, 0.2, 0.2, 0.2, "failed"],
  ],
  [{ exp_backoff_restart_delay: 8000 }, [0, 0, 0, 0, 31, 0], [8, 12, 15, 15, 8, 12]],
  [{ restart_delay: 4000 }, Array(20).fill(0), Array(20).fill(4)],
  [{ stop_exit_codes: [1] }, [0], ["failed"]],
  [{ autorestart: "false" }, [0], ["failed"]],
])("with %j, runs that fail after %j seconds lead to %j", (app, uptimes, expected) => {
  let record = idleRecord(loadApp(app));
  const outcomes = [];
  for (const afterSeconds of uptimes) {
    const { changes, delaySeconds } = afterEnding(record, {
      kind: "failed",
      reason: "",
      exit: { code: 1, afterSeconds },
    });
    outcomes.push(delaySeconds ?? changes.state);
    if (delaySeconds === undefined) break;
    record = { ...record, ...changes, restarts: record.restarts + 1 };
  }
  expect(outcomes).toEqual(expected);
});

describe("a JavaScript file", () => {
  test("has the harmless parts of Node.js", () => {
    const { services, folder } = loadScript(
      `const path = require("path"), os = require("node:os"), fs = require("fs");
const { execSync } = require("child_process");
require("dotenv").config({ path: path.resolve(__dirname, "conf/.env") });
try { require("./local"); } catch (error) { process.env.CODE = error.code; }
console.log("reading");
module.exports = { apps: [{ name: require("./package.json").name, script: "app.js", env: {
  ...require("./conf"), HOME_DIR: os.homedir(), CWD: process.cwd(), HAS: fs.existsSync("app.js"),
  LIST: fs.readdirSync("conf", { withFileTypes: true }).filter((one) => one.isFile()).length,
  GIVEN: process.env.GIVEN, UNSET: process.env.UNSET, CPUS: os.cpus().length > 0, TOKEN: fs.readFileSync("token", "utf8"),
} }] };`,
      {
        "package.json": '{"name": "shop"}',
        "conf/index.js": "exports.DIR = __dirname",
        "conf/.env": "GIVEN=file\nHASH=$2b$x",
        token: "t",
      },
      { environment: { GIVEN: "shell" } },
    );
    expect(variablesOf(services[0])).toEqual({
      name: "shop",
      NODE_APP_INSTANCE: "0",
      HASH: "$2b$x",
      CODE: "MODULE_NOT_FOUND",
      DIR: join(folder, "conf"),
      HOME_DIR: homedir(),
      CWD: folder,
      HAS: "true",
      LIST: "2",
      GIVEN: "shell",
      CPUS: "true",
      TOKEN: "t",
    });
  });

  test.each([
    [
      '\nrequire("child_process").execSync("touch ran")',
      "config.js, line 2: child_process.execSync() is not available",
    ],
    ['require("fs").writeFileSync("ran", "")', "line 1: fs.writeFileSync() is not available"],
    ['\n\nrequire("lodash")', 'line 3: The module "lodash" is not available'],
    ['require("./broken")', "broken.js, line 2: TypeError"],
    ["module.exports = {\n  apps: [\n\n", "line 2: SyntaxError"],
    ['module.exports = {\n  a: "b,\n};\n', "line 2: SyntaxError"],
    ["module.exports = async () => ({})", "exports a function or a promise"],
    ["module.exports = { plugins: [] }", 'it has no "apps"'],
    ["for (;;) try { for (;;); } catch {}", "did not finish within a million steps"],
    ['console.error("Set KEY"); process.exit(1)', "it calls process.exit(), after printing Set KEY"],
    ["new ArrayBuffer(2 ** 28)", "Its limit is 128 MB"],
    ["(function again() { again(); })()", "stack overflow"],
  ])("%j is refused with the cause", (code, message) => {
    expect(() => loadScript(code, { "broken.js": "\nnull.a" })).toThrow(message);
    expect(existsSync("ran")).toBe(false);
  });

  test("reads its project and .env files, and nothing else", () => {
    const { folder: outside } = loadScript('exports.script = "a"', { "key.json": "1", "prod.env": "A=1" });
    const loadIn = (code: string, others = {}) =>
      loadFiles({ "api/pm2.config.js": `${code}; exports.script = "a"`, "shared.js": "", ...others });
    expect(() => loadIn('require("../shared")')).toThrow("the sandbox reads only the project");
    for (const mark of [".git", "package.json"]) loadIn('require("../shared")', { [mark]: "" });

    const { folder } = loadScript('exports.script = "a"');
    symlinkSync(outside, join(folder, "link"));
    for (const code of [
      'require("./link/key.json")',
      `require("fs").readFileSync("${outside}/key.json")`,
      `require("fs").readdirSync("${outside}")`,
      `require("dotenv").config({path: "${outside}/key.json"})`,
    ]) {
      writeFileSync(join(folder, "pm2.js"), code);
      expect(() =>
        loadStack([pm2Format], { file: join(folder, "pm2.js"), overrides: [], environment: {} }),
      ).toThrow("the sandbox reads only the project");
    }
    symlinkSync(join(outside, "ecosystem.config.js"), join(folder, "pm2.cjs"));
    loadStack([pm2Format], { file: join(folder, "pm2.cjs"), overrides: [], environment: {} });
    const { services } = loadIn(`require("dotenv").config({path: "${outside}/prod.env"})`);
    expect(variablesOf(services[0]).A).toBe("1");
  });

  test("gets from dotenv the values that the library gives", () => {
    const lines = String.raw`A="a\d+"` + '\nB=a#b\nC=`tick`\nD="{"a":1}"';
    const { services } = loadScript('require("dotenv").config(); exports.script = "a"', { ".env": lines });
    expect(variablesOf(services[0])).toMatchObject({ A: "a\\d+", B: "a", C: "tick", D: '{"a":1}' });
  });

  test("may be long, and compute many apps", () => {
    const { services } = loadScript(
      `${"// A note\n".repeat(80_000)}const { join } = require("path");
exports.apps = Array.from({ length: 300 }, (_, n) => ({ name: "a" + n, script: join(__dirname, "app.js") }));`,
    );
    expect(services).toHaveLength(300);
  });

  test("in the home directory does not read the hidden files there", () => {
    const { folder } = loadScript('exports.script = "a"', { ".ssh/key": "", "app/key": "" });
    vi.stubEnv("HOME", folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { has } = projectAround(folder);
    expect([has(join(folder, ".ssh/key")), has(join(folder, "app/key"))]).toEqual([false, true]);
  });

  test("is told of what JSON cannot hold, and of a refusal that it catches", () => {
    const { named, warnings } = loadScript(
      `try { require("child_process").execSync("which bun"); } catch {}
exports.apps = [
  { name: "a", script: require.resolve("next/bin/next"), max_restarts: Infinity, env: { BIG: 1n } },
  { name: "b", script: "app.js", instances: parseInt("many"), watch: true, ignore_watch: [/log/] },
  { name: "c", script: "app.js", kill_timeout: Infinity },
];`,
      { "node_modules/next/bin/next": "" },
    );
    expect(named).toMatchObject({
      a: {
        script: "node ./node_modules/next/bin/next",
        restart: { shortRuns: { limit: Number.MAX_SAFE_INTEGER } },
        environment: [{ values: { BIG: "1" } }],
      },
      b: { disabled: false },
    });
    expect(warnings).toEqual(
      [
        "execSync() is not available",
        "instances is NaN, and is ignored",
        "an item of ignore_watch is a regular expression",
        "c is disabled. Its kill_timeout has a bad value",
      ].map((part) => expect.stringContaining(part)),
    );
  });

  test.each([
    ["`--key=${SECRET} -v`", "--key=${SECRET} -v"],
    ["['--key', FROM_FILE]", "--key ${FROM_FILE}"],
    ["['--key', SECRET.toUpperCase(), SECRET.slice(2), [...SECRET].reverse().join('')]", "--key *** *** ***"],
    ["['--port', Number(PIN) + 1]", "--port ***"],
    ["new Map([[SECRET.length, SECRET]]).get(7).concat(' -v')", "*** -v"],
    ["SECRET === 'x' || PIN > 1 ? '--fast' : '--slow'", "--fast"],
    ["require('fs').readFileSync('token', 'utf8')", "${token}"],
  ])("with the args %s shows viewers %s", (args, shown) => {
    const { services } = loadScript(
      `require("dotenv/config"); const { SECRET, PIN, FROM_FILE } = process.env;
module.exports = { name: "api-" + SECRET, script: "app.js", cwd: SECRET, watch: true, args: ${args} };`,
      { ".env": "FROM_FILE=hunter3", token: "hunter4" },
      { environment: { SECRET: "hunter2", PIN: "4321" } },
    );
    const [{ name, command, shownDirectory, watch, aliases }] = services;
    expect([command, aliases[0]]).toEqual([`node app.js ${shown}`, "api-hunter2"]);
    expect([name, shownDirectory, watch.roots[0].shownPath]).toEqual(
      Array(3).fill(expect.not.stringContaining("hunter")),
    );
    expect([shownDirectory, watch.roots[0].shownPath]).not.toContain(undefined);
  });
});

test("a no-break space in the arguments gets a warning", () => {
  expect(loadApps([{ name: "a", script: "app.js", args: "--port\u00a080" }]).warnings).toEqual([
    expect.stringContaining("a has, in its script or args, a no-break space"),
  ]);
});
