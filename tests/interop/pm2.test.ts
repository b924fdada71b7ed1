import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { realPm2 } from "../support/pm2";
import { eventually, StackFolder } from "../support/stacks";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

/** docs/stack-files.md lists these. pm2 passes on each setting of an app, and its own state, as variables. */
const PM2_ONLY =
  /^(pm_\w+|PM2_\w+|_pm2_version|axm_\w+|unique_id|status|created_at|restart_time|unstable_restarts|vizion_running|km_link|username|windowsHide|NODE_CHANNEL_\w+|env|env_\w+|namespace|cwd|args|node_args|port|exec_mode|exec_interpreter|instances|instance_var|increment_var|autostart|autorestart|treekill|kill_retry_time|merge_logs|filter_env|append_env_to_name|vizion|pmx|automation|io|SILENT)$/;
/** The shell sets these, and Porthole adds the rest to every run. */
const NOT_FROM_THE_FILE = /^(_|SHLVL|PWD|PORTHOLE_\w+)$/;

const REPORT = `const { name, NODE_APP_INSTANCE, COPY } = process.env;
const file = require("path").join(process.env.REPORTS, name + "." + (NODE_APP_INSTANCE ?? COPY));
const report = { flags: process.execArgv, script: process.env.pm_exec_path ?? process.argv[1], args: process.argv.slice(2), cwd: process.cwd(), env: process.env };
if (process.argv[2] === "via") report.script = undefined;
require("fs").writeFileSync(file, JSON.stringify(report));
setInterval(() => {}, 1000);`;

const SCRIPTS = {
  "report.js": REPORT,
  "sub dir/report.cjs": REPORT,
  "bin/www": `#!/usr/bin/env node\n${REPORT}`,
  "report.sh": '#!/bin/sh\nexec node "$(dirname "$0")/report.js" via "$0" "$@"',
  "report.py": 'import os, sys\nos.execvp("node", ["node", "report.js", "via", *sys.argv])',
  "package.json": '{"name": "shop"}',
  ".env": "FROM_DOTENV='a b' # note\nHASH=$2b$10\nGIVEN=dotenv",
};

const APPS = [
  { script: "report.js", args: `a "b c" 'd e' --f="g h" $GIVEN * ; é` },
  {
    name: "list",
    script: "./report.js",
    args: ["a b", "", "it's", 7],
    node_args: "--no-warnings --stack-size=900",
  },
  { name: "folder", script: "report.cjs", cwd: "sub dir", interpreterArgs: ["--no-deprecation"] },
  { script: "bin/www", port: 4000 },
  { name: "bash", script: "report.sh", args: "x y", interpreter_args: "-e" },
  { name: "direct", script: "report.sh", interpreter: "none", args: ["z"] },
  { name: "python", script: "report.py", args: "-v" },
  { name: "program", script: "env", args: "node report.js via" },
  { name: "shell", script: 'node report.js via "$GIVEN" $((1 + 2))', args: "dropped" },
  {
    name: "forks",
    script: "report.js",
    exec_mode: "fork",
    instances: 2,
    increment_var: "PORT",
    env: { PORT: 3000 },
  },
  {
    name: "cluster",
    script: "report.js",
    args: "c",
    instances: 2,
    instance_var: "COPY",
    increment_var: "SLOT",
  },
  { name: "filtered", script: "report.js", filter_env: ["GIV"] },
  { name: "off", script: "report.js", autostart: false },
  {
    name: "values",
    script: "report.js",
    append_env_to_name: true,
    env: {
      MODE: "dev",
      GIVEN: "app",
      N: 1.5,
      NO: false,
      EMPTY: "",
      NULL: null,
      MAP: { a: [1] },
      TEXT: "$HOME\n'\"",
    },
    env_production: { MODE: "production", N: null, EXTRA: 1 },
  },
];
const FILE = { apps: APPS, deploy: { production: { env: { DEPLOYED: "yes", NO: "deploy" } } } };
const RUNS = APPS.length + 1;

const SCRIPT = `require("dotenv").config();
const path = require("path");
const file = ${JSON.stringify(FILE)};
process.env.ASSIGNED = require("./package.json").name;
file.apps[2].cwd = path.join(__dirname, "sub dir");
file.apps[1].args.push(process.env.GIVEN, process.env.FROM_DOTENV, require("os").platform());
module.exports = file;`;
/** So that pm2 finds the real package. Porthole does not read it. */
const DOTENV = `module.exports = require(${JSON.stringify(join(import.meta.dirname, "../../node_modules/dotenv"))})`;

test.each([
  ["ecosystem.config.js", SCRIPT, ""],
  ["ecosystem.config.cjs", SCRIPT, "production"],
  ["ecosystem.json", JSON.stringify(FILE), "production"],
  ["ecosystem.yaml", stringify(FILE), ""],
])("%s gives the same arguments, directory and variables as under pm2 (%#)", async (name, text, envName) => {
  await using stack = new StackFolder(porthole, {
    [name]: text,
    ...SCRIPTS,
    "node_modules/dotenv/index.js": DOTENV,
  });
  chmodSync(join(stack.directory, "report.sh"), 0o755);
  const REPORTS = join(stack.directory, "reports");
  const reportsOf = async (start: () => Promise<unknown>) => {
    rmSync(REPORTS, { recursive: true, force: true });
    mkdirSync(REPORTS);
    await start();
    return eventually(() => {
      const names = readdirSync(REPORTS);
      expect(names).toHaveLength(RUNS);
      return Object.fromEntries(
        names.map((one) => [one, JSON.parse(readFileSync(join(REPORTS, one), "utf8"))]),
      );
    });
  };

  // pm2 starts from what any run of Porthole's gets, so that only the file can make a difference.
  const environment = { REPORTS, GIVEN: "shell", PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  await using plain = new StackFolder(porthole, {
    Procfile: `plain: name=plain node ${stack.directory}/report.js`,
  });
  mkdirSync(REPORTS);
  await plain.up({ environment });
  const { env: all } = await eventually(() =>
    JSON.parse(readFileSync(join(REPORTS, "plain.undefined"), "utf8")),
  );
  const inherited = without(all, /^(name|PORT|PS)$/);

  await using pm2 = realPm2(join(stack.directory, "pm2"), stack.directory, inherited);
  const theirs = await reportsOf(() => pm2.run("start", name, ...(envName ? ["--env", envName] : [])));
  const ours = await reportsOf(() => stack.up({ environment, env_name: envName }));

  expect(Object.keys(ours)).toEqual(Object.keys(theirs));
  for (const [run, { env, ...rest }] of Object.entries(theirs)) {
    // It also sets a variable with the name of the app, for the settings of its modules.
    const { [env.name]: _settings, ...own } = env;
    const expected = { ...rest, env: without(without(own, PM2_ONLY), NOT_FROM_THE_FILE) };
    expect.soft({ ...ours[run], env: without(ours[run].env, NOT_FROM_THE_FILE) }, run).toEqual(expected);
  }
});

function without(variables: Record<string, string>, names: RegExp) {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !names.test(name)));
}
