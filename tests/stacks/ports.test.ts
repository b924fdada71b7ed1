import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findFreePorts } from "../../server/plugins/stacks/ports/pool";
import { ROOT } from "../support/porthole";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { freePort, isAlive, runnerPid, sharedPorthole } from "../support/system";
import { strangerOn } from "../support/worktrees";

const porthole = sharedPorthole();
const TELLS = "echo $PORTHOLE_PORT_WEB >> told; exec sleep 300";
const TWO_SERVICES = `processes:\n  web: {command: "${TELLS}"}\n  other: {command: "exec sleep 300"}\n`;

/** Tests run beside other programs, so none counts on port 5000. */
const freeBase = () => freePort(1, 100);
const procfile = (base: number) => ({
  Procfile: "web: echo $PORT >> web; exec sleep 300\njobs: echo $PORT >> jobs; exec sleep 300",
  ".env": `PORT=${base}`,
});
const told = async (stack: StackFolder, file: string, count = 1) => {
  await eventually(() => expect(stack.lines(file)).toHaveLength(count));
  return Number(stack.lines(file).at(-1));
};

test.each([
  [{ first: 32_768, last: 60_999 }, 20_000, 29_999],
  [{ first: 15_000, last: 65_535 }, 10_081, 14_999],
  [{ first: 1024, last: 65_535 }, 20_000, 29_999],
])("with the ephemeral ports %j, a port is from %i to %i", (ephemeral, least, most) => {
  const ports = Array.from({ length: 200 }, (_, seed) =>
    findFreePorts(String(seed), 1, () => true, ephemeral),
  );
  expect(ports.filter((port) => !(port >= least && port <= most))).toEqual([]);
});

describe.concurrent("a named port", () => {
  const PORT = "${PORTHOLE_PORT_WEB}";
  const write = { "write.sh": 'echo "$1" > told' };
  const app = { name: "web", script: "write.sh", autorestart: false };
  const tasks = (task: object) => ({
    ".vscode/tasks.json": JSON.stringify({ version: "2.0.0", tasks: [{ label: "web", ...task }] }),
    ...write,
  });
  const scripts = JSON.stringify({ scripts: { web: "sh write.sh $PORTHOLE_PORT_WEB" } });

  test.each<[string, Record<string, string>]>([
    [
      "process-compose, with CRLF and a BOM",
      {
        "process-compose.yaml":
          "\ufeffprocesses:\r\n  web:\r\n    command: echo '${PORTHOLE_PORT_WEB:?}' > told\r\n",
      },
    ],
    [
      "an override",
      {
        "process-compose.yaml": "processes: {web: {command: echo $A > told}}",
        "process-compose.override.yaml": `environment: ["A=${PORT}"]`,
      },
    ],
    [
      "an env_file",
      {
        "process-compose.yaml": "processes: {web: {command: echo $A > told, env_file: web.env}}",
        "web.env": `A=${PORT}`,
      },
    ],
    ["a Procfile", { Procfile: "web: echo $PORTHOLE_PORT_WEB > told" }],
    ["a Procfile's .env", { Procfile: "web: echo $PORT > told", ".env": `PORT=${PORT}` }],
    ["a script that a Procfile runs", { Procfile: "web: npm run web", "package.json": scripts, ...write }],
    ["a package.json", { "package.json": scripts, ...write }],
    ["a task with no shell", tasks({ type: "process", command: "sh", args: ["write.sh", PORT] })],
    [
      "a task's env",
      tasks({
        type: "shell",
        command: "echo $A > told",
        options: { env: { A: "${env:PORTHOLE_PORT_WEB}" } },
      }),
    ],
    ["pm2's JSON", { "ecosystem.config.json": JSON.stringify({ apps: [{ ...app, args: PORT }] }), ...write }],
    [
      "pm2's JavaScript",
      {
        "ecosystem.config.js": `module.exports = {apps: [{...${JSON.stringify(app)}, args: process.env.PORTHOLE_PORT_WEB}]}`,
        ...write,
      },
    ],
  ])("is filled into %s", async (_format, files) => {
    const environment = { PORTHOLE_PORT_WEB: "1" };
    await using stack = await upStack(porthole, files, { services: ["web"], environment });
    const port = await told(stack, "told");
    expect(await stack.status()).toMatchObject({ ports: { WEB: port }, pending: false, warnings: [] });
    expect(port).toBeGreaterThan(10_080);
  });

  test("reaches Docker Compose, from its file and its .env, but not from a comment", async () => {
    await using stack = new StackFolder(porthole, {
      "compose.yaml": `# \${PORTHOLE_PORT_NO}\nservices: {web: {ports: ["${PORT}:80"]}}`,
      ".env": "DB=${PORTHOLE_PORT_DB}",
    });
    // Node stands in for Docker, and takes "compose" for its script.
    stack.write("compose", 'require("fs").writeFileSync("told", process.env.PORTHOLE_PORT_WEB + "\\n")');
    symlinkSync(process.execPath, join(stack.directory, "docker"));
    const { ports } = await stack.up({ environment: { PATH: `${stack.directory}:${process.env.PATH}` } });
    expect(ports).toEqual({ DB: expect.any(Number), WEB: await told(stack, "told") });
  });

  test("cannot be set by a .env, and a file cannot name too many", async () => {
    const files = { Procfile: `web: ${TELLS}`, ".env": "PORTHOLE_PORT_WEB=3000" };
    await using stack = await upStack(porthole, files);
    expect(await stack.status()).toMatchObject({
      ports: { WEB: await told(stack, "told") },
      warnings: [expect.stringContaining("PORTHOLE_PORT_WEB is Porthole's to set, and is ignored.")],
    });
    stack.write(
      "Procfile",
      `web: ${Array.from({ length: 101 }, (_, one) => `$PORTHOLE_PORT_${one}`).join()}`,
    );
    await expect(stack.apply()).rejects.toThrow("it names more than 100 ports");
  });

  test("cannot be set by any other layer of the environment", async () => {
    await using stack = await upStack(porthole, {
      "process-compose.yaml": `
        env_cmds: {PORTHOLE_PORT_A: echo 1}
        processes:
          web: {command: sh tell.sh, env_file: a.env, environment: [PORTHOLE_PORT_B=2]}`,
      "a.env": "PORTHOLE_PORT_C=3\nCOPY=$PORTHOLE_PORT_C",
      "tell.sh": "echo $PORTHOLE_PORT_A $PORTHOLE_PORT_B $PORTHOLE_PORT_C $COPY > told",
    });
    const { ports, warnings } = await stack.status();
    await eventually(() =>
      expect(stack.lines("told")).toEqual([`${ports.A} ${ports.B} ${ports.C} ${ports.C}`]),
    );
    expect(warnings).toEqual(
      ["C", "A", "B"].map((name) => expect.stringContaining(`PORTHOLE_PORT_${name} is Porthole's to set`)),
    );
  });

  test("that a stranger has while others run is given as the reason for a failure", async () => {
    await using stack = await upStack(porthole, TWO_SERVICES.replace(TELLS, "exit 1 # $PORTHOLE_PORT_WEB"));
    await stack.until({ web: { state: "failed", reason: "Exited with code 1." }, other: "running" });
    const { WEB } = (await stack.status()).ports;
    await using _stranger = await strangerOn(WEB);
    await stack.control("web", "start");
    const reason = `Exited with code 1. Another program has port ${WEB} (PORTHOLE_PORT_WEB). Restart the whole stack to get a free one.`;
    await stack.until({ web: { state: "failed", reason } });
  });

  test("is not taken by looking at a file, and a new one is an edit", async () => {
    await using stack = await upStack(porthole, TWO_SERVICES);
    const { ports } = await stack.status();
    await stack.inspect();
    expect(await stack.status()).toMatchObject({ ports, pending: false });
    stack.write(
      "process-compose.yaml",
      `${TWO_SERVICES}  db: {command: "echo ${"${PORTHOLE_PORT_DB}"} > db"}`,
    );
    expect((await stack.inspect()).services[2].command).toMatch(/^echo \d{5} > db$/);
    expect((await stack.status()).ports).toEqual(ports);
    expect(await stack.changes()).toEqual({ web: "restart", other: "restart", db: "start" });
    expect((await stack.apply()).ports).toEqual({ ...ports, DB: await told(stack, "db") });
  });

  test.each(["up", "restart"])("that a stranger has taken is replaced at %s, for good", async (order) => {
    await using stack = await upStack(porthole, TWO_SERVICES);
    const first = await told(stack, "told");
    if (order === "up") await stack.down();
    {
      await using _stranger = await strangerOn(first);
      expect(await stack.status()).toMatchObject({ ports: { WEB: first }, pending: false });
      await (order === "up" ? stack.up() : stack.control(undefined, "restart"));
    }
    const second = await told(stack, "told", 2);
    expect(await stack.status()).toMatchObject({
      pending: false,
      moved_ports: [{ name: "WEB", from: first, to: second }],
      warnings: [`Another program took port ${first}, so PORTHOLE_PORT_WEB is now ${second}.`],
    });
    await stack.down();
    expect(await stack.up()).toMatchObject({ ports: { WEB: second }, warnings: [] });
  });

  test("stays with a server that the stack's own job has left behind", async () => {
    const server = `require("net").createServer().listen(process.env.PORTHOLE_PORT_DB, "127.0.0.1", () => require("fs").writeFileSync("up", ""))`;
    await using stack = await upStack(porthole, {
      Procfile: `db: test -e up || (setsid node db.js $PORTHOLE_PORT_DB >/dev/null 2>&1 &); ${untilFile("up")}`,
      "db.js": server,
    });
    await stack.until({ db: "completed" });
    const { ports } = await stack.status();
    expect(await stack.up()).toMatchObject({ ports });
  });

  test("is no other stack's, even while its own is down or no longer names it", async () => {
    await using owner = await upStack(porthole, TWO_SERVICES);
    const port = await told(owner, "told");
    await owner.down();
    owner.write("process-compose.yaml", "processes: {web: {command: 'true'}}");
    expect((await owner.apply()).ports).toEqual({});
    await using rival = await upStack(porthole, procfile(port));
    expect(await told(rival, "web")).not.toBe(port);
    owner.write("process-compose.yaml", TWO_SERVICES);
    expect((await owner.up()).ports).toEqual({ WEB: port });
  });
});

describe.concurrent("a Procfile", () => {
  test("that comes up thrice at once gets the usual ports once, and each process keeps what it got", async () => {
    const base = await freeBase();
    const stacks = [1, 2, 3].map(() => new StackFolder(porthole, procfile(base)));
    const answers = await Promise.all(stacks.map((stack) => stack.up()));
    const ports = await Promise.all(stacks.flatMap((stack) => [told(stack, "web"), told(stack, "jobs")]));
    expect([new Set(ports).size, ports.includes(base), ports.includes(base + 100)]).toEqual([6, true, true]);
    expect(answers.filter(({ moved_ports }) => moved_ports)).toHaveLength(2);

    const place = answers.findIndex(({ moved_ports }) => moved_ports);
    const [moved, web, jobs] = [stacks[place], ports[place * 2], ports[place * 2 + 1]];
    expect(answers[place].warnings).toEqual([
      `The usual ports were taken, so web has PORT ${web} instead of ${base}, jobs has PORT ${jobs} instead of ${base + 100}.`,
    ]);
    await Promise.all(stacks.map((stack) => stack.down()));
    expect(await moved.up()).toMatchObject({ pending: false });
    expect(await told(moved, "web", 2)).toBe(web);

    await using later = await upStack(porthole, procfile(base));
    expect(await told(later, "web")).toBe(base);
    for (const stack of stacks) await stack[Symbol.asyncDispose]();
  });

  test("that moves takes $PORT along, and names the variables that keep the old number", async () => {
    const base = await freeBase();
    await using _stranger = await strangerOn(base);
    await using stack = await upStack(porthole, {
      Procfile: "web: exec sleep 300\njobs: echo $API > told",
      ".env": `PORT=${base}\nAPI=\${PORT}\nFIXED=http://hush@localhost:${base}/\nJOBS=${base + 100}\nLONG=${base}0`,
    });
    const { moved_ports, warnings, pending } = await stack.status();
    expect([await told(stack, "told"), pending]).toEqual([moved_ports[0].to, false]);
    expect(warnings[1]).toContain("is still in FIXED, which");
    expect(warnings.join()).not.toContain("hush");
  });

  test("moves only the process whose port a stranger has, with its copies side by side", async () => {
    const base = await freeBase();
    await using _stranger = await strangerOn(base + 1);
    await using stack = await upStack(porthole, { ...procfile(base), ".foreman": "formation: all=1,web=2" });
    await told(stack, "web", 2);
    const [{ to }] = (await stack.status()).moved_ports;
    expect(
      stack
        .lines("web")
        .map(Number)
        .toSorted((a, b) => a - b),
    ).toEqual([to, to + 1]);
    expect(await told(stack, "jobs")).toBe(base + 100);
  });
});

test("two stacks that are one Docker Compose project both say so, until one is renamed", async () => {
  // With no Docker on the PATH, nothing runs.
  const start = () =>
    upStack(porthole, { "compose.yaml": "name: twin\nservices: {}" }, { environment: { PATH: "/nowhere" } });
  await using one = await start();
  await using two = await start();
  const clashes = async (stack: StackFolder) =>
    (await stack.status()).warnings.filter((warning) => warning.includes("COMPOSE_PROJECT_NAME"));
  expect(await clashes(one)).toEqual([
    expect.stringContaining(`${two.file} are both the Docker Compose project "twin"`),
  ]);
  expect(await clashes(two)).toEqual([expect.stringContaining(one.file)]);
  two.write(".env", "COMPOSE_PROJECT_NAME=other");
  expect([await clashes(two), await clashes(one)]).toEqual([[], []]);
});

test("three copies of the example shop run side by side, and keep their ports over a crash and a reboot", async () => {
  const shops = [1, 2, 3].map(() => new StackFolder(porthole, ""));
  for (const { directory } of shops)
    cpSync(join(ROOT, "examples", "shop"), directory, {
      recursive: true,
      filter: (path) => !path.endsWith("/data"),
    });
  const ports = (await Promise.all(shops.map((shop) => shop.up({ wait: true })))).map((one) => one.ports);
  expect(new Set(ports.flatMap(Object.values)).size).toBe(6);
  await fetch(`http://127.0.0.1:${ports[1].WEB}`, { method: "POST" });
  const orders = () =>
    Promise.all(
      ports.map(
        async ({ WEB }) => /(\d+) ordered/.exec(await (await fetch(`http://127.0.0.1:${WEB}`)).text())[1],
      ),
    );
  expect(await orders()).toEqual(["0", "1", "0"]);

  const before = await shops[0].runOf("web");
  const runner = runnerPid(porthole);
  await porthole.crash();
  process.kill(runner, "SIGTERM");
  await expect.poll(() => isAlive(runner)).toBe(false);
  await porthole.start();
  await shops[0].until({ web: { state: "ready", process_id: expect.not.stringMatching(before.process_id) } });
  expect(await eventually(orders)).toEqual(["0", "1", "0"]);
  for (const [place, shop] of shops.entries())
    expect(await shop.up()).toMatchObject({ ports: ports[place], pending: false, warnings: [] });
  await Promise.all(shops.map((shop) => shop[Symbol.asyncDispose]()));
});
