import { describe, expect, test } from "vitest";
import { procfileFormat } from "../../server/plugins/stacks/formats/procfile";
import { loadStack } from "../../server/plugins/stacks/loading";
import { scratchFiles } from "../support/properties";
import { StackFolder, untilFile, upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";

const write = scratchFiles();

function load(procfile: string, options = "") {
  write(".foreman", options);
  const source = { file: write("Procfile", procfile), overrides: [], environment: { PORT: "" } };
  return loadStack([procfileFormat], source);
}

test.each([
  ["worker bundle exec jobs", 'line 2: this is not "name: command". A name has only'],
  ["web.1: x", 'line 2: this is not "name: command"'],
  ["worker:", "line 2: worker has no command"],
  ["\u200bworker: x", "It has an invisible character (U+200B)"],
  ["worker\uff1a x", "It has a full-width sign (U+FF1A)"],
  ["web: y", "line 2: web is defined twice"],
])("the line %j is an error", (line, message) => {
  expect(() => load(`web: x\n${line}`)).toThrow(message);
});

test.each([
  ["web: node\u00a0app.js", "a no-break space (U+00A0). Type a plain space"],
  ["web:\u00a0node app.js", "a no-break space (U+00A0)"],
  ["web: node\u3000app.js", "an unusual space (U+3000)"],
  ["web: node app\u00ad.js", "an invisible character (U+00AD)"],
  ["web: echo \u201ca b\u201d", "a curly quote (U+201C)"],
  ["web: serve \u2013port 80", "a dash that is no hyphen (U+2013)"],
])("the line %j gets a warning", (line, message) => {
  expect(load(line).warnings).toEqual([expect.stringContaining(`line 1: the line of web has ${message}`)]);
});

test("ordinary text in other scripts, emoji and comments get no warning", () => {
  expect(load("#\u00a0note\nweb: echo\t'é – it’s 日本語 👩‍💻 ❤️'").warnings).toEqual([]);
});

test(".foreman gives the port, the formation and the time to stop", () => {
  const options = "port: 3000\nformation: all=1, web=2, release=0, wbe=1\ntimeout: 9\ncolor: true\nprot: 1";
  const { services, warnings } = load("release: r\nweb: w\njobs: j", options);
  expect(services).toMatchObject([
    { name: "release", disabled: true },
    { name: "web.1", group: "web", dependsOn: [], environment: [{ values: { PORT: "3100", PS: "web.1" } }] },
    { name: "web.2", group: "web", environment: [{ values: { PORT: "3101", PS: "web.2" } }] },
    { name: "jobs", disabled: false, shutdown: { timeoutSeconds: 9 } },
  ]);
  expect(warnings).toEqual([
    expect.stringContaining(".foreman, line 5: prot is not an option"),
    expect.stringContaining(".foreman, line 2: Procfile has no process named wbe"),
  ]);
});

test("a .foreman that means a Procfile elsewhere gets a warning", () => {
  expect(load("web: w", "procfile: config/Procfile").warnings).toEqual([
    expect.stringMatching(/foreman would run .*config\/Procfile here/),
  ]);
});

test.each([
  ["\nport: web", ".foreman, line 2: port: expected a whole number"],
  ["formation: web", "expected counts, as in all=1,web=2"],
  ["formation: web=1001", "more than 1000 services"],
  ["env: missing.env", "missing.env does not exist"],
  ["port: [", "bad YAML"],
])("the .foreman %j is an error", (options, message) => {
  expect(() => load("web: w", options)).toThrow(message);
});

describe.concurrent("on a server", () => {
  const porthole = sharedPorthole();

  test("release runs to its end before the rest, wherever its line is", async () => {
    const Procfile = `web: echo web >> log\nrelease: ${untilFile("go")}; echo release >> log`;
    await using stack = await upStack(porthole, { Procfile });
    await stack.until({ release: "running", web: "waiting" });
    stack.write("go", "");
    await stack.until({ web: "completed" });
    expect(stack.lines("log")).toEqual(["release", "web"]);
  });

  test("nothing starts after a release that failed", async () => {
    await using stack = await upStack(porthole, { Procfile: "release: exit 1\nweb: echo web >> log" });
    await stack.until({ release: "failed", web: "skipped" });
    expect(stack.lines("log")).toEqual([]);
  });

  test("a broken line starts and removes nothing", async () => {
    await using stack = await upStack(porthole, { Procfile: "web: sleep 300\njobs: sleep 300" });
    const { jobs } = await stack.until({ jobs: "running" });
    stack.write("Procfile", "web: sleep 300\njobs sleep 300\nnew: sleep 300");
    await expect(stack.up()).rejects.toThrow("line 2");
    await expect(porthole.call("stack_apply", { stack_id: stack.id })).rejects.toThrow("line 2");
    const services = await stack.until({ jobs: { state: "running", process_id: jobs.process_id } });
    expect(Object.keys(services)).toEqual(["web", "jobs"]);
  });

  test("a folder's Procfile is the one that .foreman names", async () => {
    const files = { Procfile: "a: x", "Procfile.dev": "b: x", ".foreman": "procfile: ./Procfile.dev" };
    const folder = new StackFolder(porthole, files);
    expect(await folder.inspect({ file: folder.directory })).toMatchObject({
      services: [{ name: "b" }],
      warnings: [],
    });
  });
});
