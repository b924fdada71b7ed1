/** The same files under real foreman and under Porthole. docs/stack-files.md lists each difference that is allowed here. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, StackFolder } from "../support/stacks";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole({ env: { PORT: "" } });

/** It stays up, since foreman stops them all when one ends. */
const PROBE = `const { renameSync, writeFileSync } = require("node:fs");
const { REPORTS, ...variables } = process.env;
const file = REPORTS + "/" + variables.PS;
writeFileSync(file + "~", JSON.stringify({ args: process.argv.slice(2), directory: process.cwd(), variables }));
renameSync(file + "~", file);
setInterval(() => {}, 1000);`;

const OF_THE_SHELL = ["_", "PWD", "OLDPWD", "SHLVL"];
const OF_EVERY_RUN = [
  "PORTHOLE_PROCESS_ID",
  "PYTHONUNBUFFERED",
  "PAGER",
  "GIT_PAGER",
  "GH_PAGER",
  "MANPAGER",
  "SYSTEMD_PAGER",
  "AWS_PAGER",
];

const without = (variables: object, names: string[]) =>
  Object.fromEntries(Object.entries(variables).filter(([name]) => !names.includes(name)));

async function reportsIn(folder: string, names: string[], leftOut: string[]) {
  await eventually(() => expect(readdirSync(folder).toSorted()).toEqual(names.toSorted()));
  const reports = names.map((name) => {
    const report = JSON.parse(readFileSync(join(folder, name), "utf8"));
    return [name, { ...report, variables: without(report.variables, leftOut) }];
  });
  return Object.fromEntries(reports);
}

/** What the processes with these `PS` get from each, launched with the same variables. */
async function underBoth(files: Record<string, string>, names: string[], given = {}) {
  await using stack = new StackFolder(porthole, { ...files, "probe.cjs": PROBE, "sub/probe.cjs": PROBE });
  const [theirs, ours] = ["foreman-", "porthole-"].map((name) => mkdtempSync(join(porthole.project, name)));
  const { stdout } = await porthole.call("launch_process", {
    command: "node -p 'JSON.stringify(process.env)'",
    wait_for_completion: true,
  });
  const account = without(JSON.parse(stdout), ["PORT", ...OF_THE_SHELL, ...OF_EVERY_RUN]);

  const env = { ...account, ...given, REPORTS: theirs };
  const child = spawn("foreman", ["start"], { cwd: stack.directory, env, detached: true, stdio: "ignore" });
  await once(child, "spawn");
  try {
    await stack.up({ file: stack.directory, environment: { ...given, REPORTS: ours } });
    return {
      foreman: await reportsIn(theirs, names, OF_THE_SHELL),
      porthole: await reportsIn(ours, names, [...OF_THE_SHELL, ...OF_EVERY_RUN]),
    };
  } finally {
    process.kill(-Number(child.pid), "SIGKILL");
  }
}

const PROCFILE = String.raw`# A comment
web: node probe.cjs --port $PORT -b 0.0.0.0:${"$"}{PORT} "two words" 'single "quotes"' a\ b ""

mail-queue:node probe.cjs db:migrate a#b é 😀 $PLAIN "$SPACED" $SPACED # a comment
under_score:   LEVEL=2 node probe.cjs *.cjs ${"$"}{MISSING:-fallback} $(echo made) $GIVEN
moved: cd sub && exec node probe.cjs
`;
const DOTENV = String.raw`# A comment
PLAIN=plain
SPACED=one two
EMPTY=
EQUALS=a=b
URL=postgres://user:p%40ss@host/db?ssl=1#top
COLOUR=#fff
HASH=$2b$10$N9qo8uLO
SINGLE='a $PLAIN \n # "b"'
DOUBLE="a\nb \"c\" \\ # d"
APOSTROPHE=it's
COMMAND=$(echo no)
lower=case
BOTH=dotenv
TWICE=1
TWICE=2
`;

test.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("processes get the same arguments, directory and variables, with %s", async (_name, newline) => {
  const files = { Procfile: PROCFILE.replaceAll("\n", newline), ".env": DOTENV.replaceAll("\n", newline) };
  const names = ["web.1", "mail-queue.1", "under_score.1", "moved.1"];
  const got = await underBoth(files, names, { GIVEN: "given", BOTH: "launcher" });
  expect(got.porthole).toEqual(got.foreman);
  expect(got.foreman["mail-queue.1"].variables).toMatchObject({ PORT: "5100", BOTH: "dotenv", TWICE: "2" });
});

test.each([
  ["the environment", {}, "7100"],
  [".env", { ".env": "PORT=3000" }, "3100"],
  [".foreman", { ".env": "PORT=3000", ".foreman": "port: 4000" }, "4100"],
])("ports count from the PORT of %s", async (_source, files, port) => {
  const Procfile = "a: node probe.cjs\nb: node probe.cjs";
  const got = await underBoth({ Procfile, ...files }, ["a.1", "b.1"], { PORT: "7000" });
  expect(got.porthole).toEqual(got.foreman);
  expect(got.foreman["b.1"].variables.PORT).toBe(port);
});

test.each([
  ["procfile: Procfile.dev\nformation: all=1,a=2,b=0\nenv: one.env,two.env", ["a.1", "a.2", "c.1"]],
  [":procfile: Procfile.dev\n:formation: c=1\n:root: sub", ["c.1"]],
])("both follow the .foreman %j", async (options, names) => {
  const files = {
    Procfile: "wrong: node probe.cjs",
    "Procfile.dev": "a: node probe.cjs $PORT\nb: node probe.cjs\nc: node probe.cjs",
    ".foreman": options,
    ".env": "TOP=1",
    "sub/.env": "SUB=1",
    "one.env": "A=1\nB=1",
    "two.env": "B=2",
  };
  const got = await underBoth(files, names);
  expect(got.porthole).toEqual(got.foreman);
});

test("the listed differences in a .env", async () => {
  const dotenv = `A=a
FILLED=$A \${B:-b}
NOTED="q" # c
PADDED= a${" "}
export EXPORTED=1
SPACED = 1
LINES="1
2"
JSON="{"a":1}"`;
  const got = await underBoth({ Procfile: "a: node probe.cjs", ".env": dotenv }, ["a.1"]);
  const differing = (one, other) =>
    Object.fromEntries(
      Object.entries(one["a.1"].variables).filter(([key, value]) => other["a.1"].variables[key] !== value),
    );
  expect([differing(got.foreman, got.porthole), differing(got.porthole, got.foreman)]).toEqual([
    { FILLED: "$A ${B:-b}", NOTED: '"q" # c', PADDED: " a ", LINES: '"1', JSON: '{"a":1}' },
    { FILLED: "a b", NOTED: "q", PADDED: "a", EXPORTED: "1", SPACED: "1", LINES: "1\n2" },
  ]);
});

test("the listed differences in a command", async () => {
  const files = { Procfile: "a: node probe.cjs '$PORT' $PORTAL $QUOTED {1,2}", ".env": "QUOTED=x 'y z'" };
  const got = await underBoth(files, ["a.1"]);
  expect([got.foreman["a.1"].args, got.porthole["a.1"].args]).toEqual([
    ["5000", "5000AL", "x", "y z", "{1,2}"],
    ["$PORT", "x", "'y", "z'", "1", "2"],
  ]);
});
