import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { subscribe } from "../support/events";
import { CORPUS } from "../support/ides";
import { eventually, StackFolder, upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";

const porthole = sharedPorthole({ env: { FROM_SERVER: "server", BOTH: "server", PORT: "" } });
const inspect = (files, input = {}) => new StackFolder(porthole, files).inspect(input);
const commandsOf = ({ services }) => Object.fromEntries(services.map(({ name, command }) => [name, command]));

describe("process-compose", () => {
  test.each([
    ["${A} $A $$A $${A} $$$$ $(pwd)", "a/b/c.txt $A $A ${A} $$ $(pwd)"],
    ["${NO:-x} ${NO:=y} ${EMPTY-z}${NO-z} ${A:+set}${NO:+set} ${NO:-${FROM_SERVER}}", "x y z set server"],
    ["${A^} ${A^^} ${#A} ${A:2:3} ${A: -3}", "A/b/c.txt A/B/C.TXT 9 b/c txt"],
    ["${A#*/} ${A##*/} ${A%/*} ${A%%/*} ${A%.t?t}", "b/c.txt c.txt a/b a a/b/c"],
    [
      String.raw`${"$"}{A/\//-} ${"$"}{A//\//-} ${"$"}{A/#a/$&} ${"$"}{A/%txt/md}`,
      "a-b/c.txt a-b-c.txt $&/b/c.txt a/b/c.md",
    ],
    [String.raw`${"$"}{BOTH} ${"$"}{TRICKY} a\\b\/`, String.raw`dotenv x: "y" #z a\\b\/`],
    ['{{.NAME}} {{ .DB.port }} {{or .NONE .NAME}} {{ "{{.Id}}" }}', "own 1.10 own {{.Id}}"],
    ['a {{- if eq .NAME "top" }} no{{ else if not (.OFF) }} yes{{ else }} no{{ end -}} !', "a yes!"],
  ])("%s becomes %s", async (command, expected) => {
    const stack = await inspect({
      "process-compose.yaml": `vars: {NAME: top, OFF: false, DB: {port: 1.10}}
processes:
  p:
    vars: {NAME: own}
    command: |-
      ${command}`,
      ".env": `A=a/b/c.txt\nEMPTY=\nBOTH=dotenv\nTRICKY='x: "y" #z'`,
    });
    expect(stack).toMatchObject({
      format: "process-compose",
      services: [{ command: expected }],
      warnings: [],
    });
  });

  test("a child's variables come in process-compose's order, and viewers never see them filled in", async () => {
    await using stack = await upStack(porthole, {
      "process-compose.yaml": `environment: [COLOR=teal, TOP=top, CMD=top]
env_cmds: {CMD: echo cmd, FILE: echo cmd, ONCE: "echo x >> runs; echo once", NONE: exit 3}
processes:
  p:
    command: 'echo "a=$COLOR b=$\${COLOR} c=\${COLOR} \${SECRET}" $BOTH $TOP $CMD $FILE $OWN $PC_PROC_NAME "$MULTI" $HASH'
    working_dir: sub
    env_file: vars
    environment: ["OWN=a=b?c=d"]
  q: {entrypoint: [printenv, ONCE, "no such $name"], success_exit_codes: [1]}`,
      ".env": 'export SECRET=hunter2 # note\nBOTH=dotenv\nTOP=dotenv\nMULTI="1\\n$TOP\n3"\nHASH=a#b\n',
      "sub/vars": "FILE=file\r\nOWN=file\r\n",
    });
    await stack.until({ p: "completed", q: "completed" });
    expect(await stack.outputOf("p")).toBe(
      "a=teal b=teal c= hunter2 server top cmd file a=b?c=d p 1\ndotenv\n3 a#b\n",
    );
    expect([await stack.outputOf("q"), stack.lines("runs")]).toEqual(["once\n", ["x"]]);
    const status = await stack.status();
    expect(status.warnings).toEqual([
      expect.stringMatching(/line 5: COLOR is in neither/),
      "NONE got no value from env_cmds, because its command exited with code 3.",
    ]);
    expect(JSON.stringify([status, await stack.runOf("p")])).not.toContain("hunter2");
    expect(
      (await porthole.call("list_processes", { query: "hunter2", include_terminated: true })).processes,
    ).toEqual([]);
  });

  test("a viewer is not shown a variable through extends, a key or a template", async () => {
    await using stack = await upStack(porthole, {
      "process-compose.yaml": `extends: \${FOLDER}/base.yaml
processes:
  p: {command: ": \${BRACES}", "\${SECRET}": 1}`,
      ".env": "SECRET=hunter2\nFOLDER=hunter3\nBRACES='{{.hunter4}}'\nBROKEN='{{hunter5}}'",
      "hunter3/base.yaml": "processes: {based: {command: pwd}}",
    });
    await stack.until({ based: "completed" });
    const viewer = await addPerson(porthole, "Vera", "viewer");
    await using told = await subscribe(porthole, viewer.token);
    await using operator = await subscribe(porthole);
    const shown = [
      await viewer.call("list_processes", { include_terminated: true }),
      await viewer.call("stack_list"),
    ];
    expect((await stack.status()).warnings.join()).toMatch(/hunter2.*hunter4/);
    expect(await stack.outputOf("based")).toContain("hunter3");

    for (const mistake of [
      "extends: ${SECRET}.yaml",
      "processes: {p: {command: ':', depends_on: {'${SECRET}': {}}}}",
      "processes: {p: {command: ':', '${BROKEN}': 1}}\nis_strict: true",
    ]) {
      stack.write("process-compose.yaml", mistake);
      expect((await stack.status()).file_error).toContain("hunter");
      shown.push(await viewer.call("stack_status", { stack_id: stack.id }));
    }
    await eventually(() => expect(JSON.stringify(told.events)).toContain("An operator can see why"));
    await eventually(() =>
      expect(operator.events.findLast(({ type }) => type === "stack.changed").data.file_error).toContain(
        "hunter5",
      ),
    );
    expect(JSON.stringify([shown, told.events])).not.toMatch(/hunter\d/);
  });

  test("overrides, extends and anchors merge, and paths are from each file's folder", async () => {
    const folder = new StackFolder(porthole, {
      "process-compose.yaml": `extends: base/shared.yaml
x-defaults: &defaults {namespace: app, disabled: true}
processes:
  api: {<<: *defaults, command: api, depends_on: {db: {condition: process_started}}}
  jobs: {extends: api, command: jobs, is_disabled: "false", replicas: 10}`,
      "base/shared.yaml": "processes:\n  db: {command: db, working_dir: data}\n  cache: {command: cache}",
      "process-compose.override.yaml": `processes:
  api: {disabled: false, namespace: edge, working_dir: api, depends_on: {cache: {condition: process_started}}}`,
    });
    const { services, warnings } = await folder.inspect({ file: folder.directory });
    const within = (path: string) => join(folder.directory, path);
    expect(services.slice(0, 4)).toMatchObject([
      { name: "db", working_directory: within("base/data") },
      { name: "cache", working_directory: within("base") },
      { name: "api", disabled: false, namespaces: ["edge"], depends_on: [{ name: "db" }, { name: "cache" }] },
      { name: "jobs-00", command: "jobs", disabled: false, working_directory: within("api") },
    ]);
    expect([services.length, warnings]).toEqual([13, []]);
    expect((await folder.inspect({ overrides: [] })).services[2].namespaces).toEqual(["app"]);
  });

  test("each doubt is a warning with its line", async () => {
    const { warnings } = await inspect(`log_level: debug
processes:
  db: {command: sleep 300, availability: {Restart: always}}
  a: {command: echo a, depends_on: {db: {condition: process_healthy}}}
  b: {command: echo b, depends_on: {db: {}}}
  c: {command: "docker ps --format {{.Names}}"}`);
    expect(warnings.map((warning) => warning.replace(/^.*yaml, /, "")).toSorted()).toEqual([
      "line 1: log_level is not supported, and is ignored.",
      "line 3: processes.db.availability.Restart is not supported, and is ignored.",
      expect.stringMatching(/^line 4: a waits for db to be healthy, but db has no readiness_probe/),
      expect.stringMatching(/^line 5: b gives no condition for db, so it is process_completed/),
      expect.stringMatching(/^line 6: {{.Names}} is not in vars/),
    ]);
  });

  const bomb = Array.from({ length: 9 }, (_, n) => `x-${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join(
    "\n",
  );
  test.each([
    [
      "  a: {command: x, depends_on: {b: {}}}\n  b: {command: x, depends_on: {a: {}}}",
      "line 3: the dependencies form a cycle: a → b → a",
    ],
    ["  a:\n    depends_on:\n      db: {}", "line 5: a depends on db, which is not defined"],
    ["  a:\n\tcommand: x", "line 4: bad YAML"],
    ["  a: {extends: a}", "line 3: extends forms a cycle"],
    ["  a: {comand: x}\nis_strict: true", "line 3: processes.a.comand is not a known key"],
    ["  a: {replicas: 1000}", "more than 1000 services"],
    ["extends: process-compose.yaml", "line 3: "],
    ["services: {}", "Docker Compose"],
    ["\u00a0\u00a0a: {command: x}", "line 3: bad YAML: this line has a no-break space"],
    ["---\nprocesses: {}", "line 3: bad YAML: a second document starts here"],
    [`x-0: &a0 [x]\n${bomb}`, "alias"],
    [`#${"x".repeat(2 ** 20)}`, "over the limit of 1 MB"],
  ])("a mistake is an error with its place, and nothing starts (%#)", async (rest, message) => {
    const stack = new StackFolder(porthole, `processes:\n  first: {command: echo x >> started}\n${rest}`);
    const { status, body } = await porthole.tryCall("stack_up", { file: stack.file });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(message)]);
    expect(body.error.message).toContain(stack.file);
    expect((await porthole.call("stack_list")).stacks).toEqual([]);
  });
});

test.each(["\n", "\r\n"])(
  "a Procfile keeps colons, hyphens and prefixes, and gets .env and PORT (%j)",
  async (newline) => {
    const lines = [
      "# old: echo never",
      "",
      "mail-queue: LEVEL=2 printenv LEVEL PORT",
      "web: echo db:migrate a:b && echo $PORT $BOTH",
    ];
    await using stack = await upStack(porthole, {
      Procfile: lines.join(newline),
      ".env": `PORT=3000${newline}BOTH=dotenv${newline}`,
    });
    expect(Object.keys(await stack.until({ "mail-queue": "completed", web: "completed" }))).toHaveLength(2);
    expect([await stack.outputOf("mail-queue"), await stack.outputOf("web")]).toEqual([
      "2\n3000\n",
      "db:migrate a:b\n3100 dotenv\n",
    ]);
    expect((await stack.status()).warnings).toEqual([]);
  },
);

test("tasks.json runs its default task, with what that depends on in order", async () => {
  await using stack = await upStack(
    porthole,
    {
      ".vscode/tasks.json": `{
      // Comments and trailing commas are fine.
      "version": "2.0.0",
      "options": {"env": {"WHO": "\${env:FROM_SERVER}"}},
      "inputs": [{"id": "mode", "type": "promptString", "default": "fast"}],
      "tasks": [
        {"label": "slow", "type": "shell", "command": "sleep 0.2; echo", "args": ["slow  $WHO", "$WHO", ">>", "log"]},
        {"label": "exact", "type": "process", "command": "false",
         "linux": {"command": "sh", "args": ["-c", "echo \\"$0\\" >> \${workspaceFolder}/log", "\${input:mode}; x"]}},
        {"label": "watch", "type": "shell", "command": "echo watch >> log; echo Built in 3ms; sleep 300", "isBackground": true,
         "problemMatcher": {"background": {"endsPattern": "^Built in \\\\d+ms"}}},
        {"label": "dev", "dependsOn": ["slow", "exact", "watch", "npm: serve"], "dependsOrder": "sequence",
         "group": {"kind": "build", "isDefault": true}},
        {"label": "publish", "type": "shell", "command": "echo publish >> log"},
        {"label": "this file", "type": "shell", "command": "node \${file}"},
      ],
    }`,
      "package.json": '{"scripts": {"serve": "echo serve >> log"}}',
    },
    { environment: { npm_config_update_notifier: "false" } },
  );
  await stack.until({ dev: "completed", watch: "ready", publish: "stopped", "this file": "disabled" });
  expect(stack.lines("log")).toEqual(["slow  $WHO server", "fast; x", "watch", "serve"]);
  expect((await stack.status()).warnings).toEqual([
    expect.stringMatching(/line 15: this file cannot run here/),
  ]);
});

test("a project's stack files and scripts are found", async () => {
  const { directory } = new StackFolder(porthole, {
    "compose.yaml": "services: {}",
    "process-compose.yml": "",
    "Procfile.dev": "",
    ".vscode/tasks.json": "",
    "pnpm-lock.yaml": "",
    "package.json":
      '\ufeff{"scripts": {"predev": "a", "dev": "vite", "preview": "b", "a;b": "c", "//": "A note", "_": ["Notes"]}}',
  });
  const { stacks, scripts } = await porthole.call("stack_discover", { directory });
  expect(stacks.map(({ file }) => file.slice(directory.length + 1))).toEqual([
    "process-compose.yml",
    "Procfile.dev",
    ".vscode/tasks.json",
    "compose.yaml",
  ]);
  expect(scripts.map(({ command }) => command)).toEqual([
    "pnpm run dev",
    "pnpm run preview",
    "pnpm run 'a;b'",
  ]);
});

const STACKS = join(CORPUS, "stacks");
const VARIATIONS = [
  (text: string) => text.replaceAll("\n", "\r\n"),
  (text: string) => `\ufeff${text}`,
  (text: string) => `\n\n${text.trimEnd()}`,
];

describe.skipIf(!existsSync(STACKS))("real projects' files, where a copy of them is at hand", () => {
  test.each([
    ["2m+rallyeye/process-compose.yaml", 4],
    ["brendanjerwin+simple_wiki/process-compose.yml", 3],
    ["CodeForPhilly+benefit-decision-toolkit/process-compose.yml", 5],
    ["datafolklabs+cement/process-compose.yml", 3],
    ["DeterminateSystems+ui/process-compose.yaml", 2],
    ["GreptimeTeam+testbed/process-compose.yml", 16],
    ["jetify-com+devbox/process-compose.yaml", 1],
    ["movementlabsxyz+movement/process-compose.yml", 5],
    ["bullet-train-co+bullet_train/Procfile.dev", 5],
    ["heroku+python-getting-started/Procfile", 1],
    ["mitodl+micromasters/Procfile", 3],
    ["rubyforgood+human-essentials/Procfile", 3],
    ["simonw+simonwillisonblog/Procfile", 2],
    ["golang+vscode-go/.vscode/tasks.json", 4],
    ["xtermjs+xterm.js/.vscode/tasks.json", 8],
  ])("%s has %i services, however it is saved", async (path, count) => {
    const [name, text] = [path.replace(/^[^/]+\//, ""), readFileSync(join(STACKS, path), "utf8")];
    const folder = new StackFolder(porthole, { [name]: text });
    const { services, warnings } = await folder.inspect();
    expect(services).toHaveLength(count);
    for (const vary of VARIATIONS) {
      folder.write(name, vary(text));
      expect(await folder.inspect()).toMatchObject({ services, warnings: { length: warnings.length } });
    }
  });

  test.each([
    ["airslie+renalware-core/process-compose.yml", "jetify-com+devbox/process-compose.yaml"],
    ["movementlabsxyz+movement/process-compose.setup.yml", "movementlabsxyz+movement/process-compose.yml"],
  ])("%s loads only together with %s", async (part, base) => {
    const [file, other] = [join(STACKS, part), join(STACKS, base)];
    await expect(porthole.call("stack_inspect", { file })).rejects.toThrow(/line \d+: .* is not defined/);
    expect(
      Object.keys(commandsOf(await porthole.call("stack_inspect", { file: other, overrides: [file] })))
        .length,
    ).toBeGreaterThan(4);
  });

  test("a task that depends on an undefined one is disabled", async () => {
    const file = join(STACKS, "home-assistant+supervisor", ".vscode", "tasks.json");
    const { warnings } = await porthole.call("stack_inspect", { file });
    expect(warnings.join()).toMatch(/line \d+: .* cannot run here.* is not defined/);
  });
});

test("a Procfile's .env keeps the $ of a secret, and a value that runs past its quotes is reported", async () => {
  await using stack = await upStack(porthole, {
    Procfile: 'web: echo "$HASH $PASSWORD $URL $NOTED [$JSON]"',
    ".env": [
      "HASH=$2b$10$N9qo",
      'PASSWORD="pa$SWORD"',
      "NAME=shop",
      "URL=db/${NAME}",
      'NOTED="a" # note',
      'JSON="{"a":1}"',
    ].join("\n"),
  });
  await stack.until({ web: "completed" });
  expect(await stack.outputOf("web")).toBe("$2b$10$N9qo pa$SWORD db/shop a []\n");
  expect((await stack.status()).warnings).toEqual([expect.stringMatching(/line 6: .*JSON.*closing quote/)]);
});
