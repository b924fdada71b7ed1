import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findKotlinCompiler } from "../../server/plugins/kotlin/find-compiler";
import { writeFiles } from "../support/ides";
import { type Program, startJava } from "../support/java";
import { decideNext, KOTLIN_TOOL } from "../support/kotlin";
import { sharedPorthole } from "../support/system";
import { addAgent } from "../support/team";

const porthole = sharedPorthole({ config: "exec: { deny: [drop table] }" });
let jvm: Program;
let ide_id: string;

beforeAll(async () => {
  jvm = await startJava("Patient");
  ({ ide_id } = await porthole.call("ide_attach", { pid: jvm.pid }));
});
afterAll(() => jvm.end());

const refusalOf = async (code: string, caller: Pick<typeof porthole, "tryCall"> = porthole) =>
  (await caller.tryCall(KOTLIN_TOOL, { ide_id, code })).body.error?.message;
const rejected = async (code: string, caller?) => {
  const [message, approval] = await Promise.all([
    refusalOf(code, caller),
    decideNext(porthole, "reject_once"),
  ]);
  expect(message).toContain("rejected it");
  return approval;
};

test("Kotlin is off until an admin turns scripts on", async () => {
  expect(await refusalOf("1")).toContain("turned off");
  await porthole.call("exec_save_settings", { enabled: true });
});

test.each([
  'Runtime.exec("true")',
  'Runtime\n  .getRuntime ( )\n  .exec("true")',
  'val runtime = Runtime.getRuntime(); runtime?.exec ("true")',
  'ProcessBuilder("true")',
  "field.setAccessible( true )",
  "field.isAccessible=true",
  "System . exit(0)",
  "listOf(0).forEach(System::exit)",
  "kotlin.system.exitProcess(0)",
  "Runtime.getRuntime().halt(0)",
  'Class.forName(\t"sun.misc.Unsafe")',
  "// DROP table",
])("the deny-list refuses %j, though the user has a list of their own", async (code) => {
  expect(await refusalOf(code)).toContain("deny-list");
});

test("an agent is asked once, with the code and the IDE's name, and the audit trail has the code", async () => {
  const code = `// The process builder may exit. ${"long ".repeat(1000)}\nClass.forName("java.util.List")`;
  const approval = await rejected(code, await addAgent(porthole, "coder"));
  expect(approval).toMatchObject({
    tool: KOTLIN_TOOL,
    title: expect.stringContaining(`Patient (pid ${jvm.pid})`),
  });
  expect(approval.content[0]).toMatchObject({ kind: "code", text: code });
  const audited = async () => JSON.stringify(await porthole.call("audit_list", { tool: KOTLIN_TOOL }));
  await expect.poll(audited).toContain(JSON.stringify(code));
});

test("nobody is asked about an IDE that is not attached", async () => {
  const { status } = await porthole.tryCall(KOTLIN_TOOL, { ide_id: "jvm-0-0", code: "1" });
  expect(status).toBe(404);
});

test("always allowing JavaScript does not allow Kotlin, not even from a script", async () => {
  const script = (code: string) => porthole.call("exec_execute_script", { code });
  await Promise.all([script("'ProcessBuilder'"), decideNext(porthole, "allow_always")]);
  await rejected("1");
  const [{ error }] = await Promise.all([
    script(`write("${KOTLIN_TOOL}", { ide_id: "${ide_id}", code: "1" })`),
    decideNext(porthole, "reject_once"),
  ]);
  expect(error).toContain("rejected it");
});

test("turning scripts off takes back a standing approval of Kotlin", async () => {
  await Promise.all([refusalOf("1"), decideNext(porthole, "allow_always")]);
  for (const enabled of [false, true]) await porthole.call("exec_save_settings", { enabled });
  expect((await rejected("1")).tool).toBe(KOTLIN_TOOL);
});

test("the IDE's own compiler comes first, then the one that kotlinc leads to", async () => {
  const folder = writeFiles(join(porthole.directory, "compilers"), {
    "idea/plugins/Kotlin/kotlinc/lib/kotlin-compiler.jar": "",
    "versions/2/lib/kotlin-compiler.jar": "",
    "shims/kotlinc": `#!/bin/sh\nexec "$JAVACMD" -cp preloader.jar Main -cp "\${0%/shims/*}/versions/2/lib/kotlin-compiler.jar"`,
  });
  chmodSync(join(folder, "shims/kotlinc"), 0o755);
  const { PATH } = process.env;
  try {
    process.env.PATH = `${folder}/shims:${PATH}`;
    expect((await findKotlinCompiler(join(folder, "idea"))).home).toBe(
      `${folder}/idea/plugins/Kotlin/kotlinc`,
    );
    expect((await findKotlinCompiler(join(folder, "goland"))).home).toBe(`${folder}/versions/2`);
  } finally {
    process.env.PATH = PATH;
  }
});
