/** A running `kotlinc -script`, which embeds IntelliJ's real core. */
import { spawn } from "node:child_process";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { expect, test } from "../support/browser";
import { kotlinc, Program } from "../support/java";
import { type Porthole, ROOT } from "../support/porthole";
import { compilerJar } from "./stand-in";

async function attachToScript(porthole: Porthole) {
  const script = join(ROOT, "tests", "fixtures", "jvm", "compiler.kts");
  const env = { ...process.env, CONDA_PREFIX: dirname(dirname(kotlinc())) };
  // kotlinc is a shell script, and the JVM is its child.
  const child = spawn(kotlinc(), ["-cp", compilerJar(), "-script", script], { detached: true, env });
  const program = new Program(child);
  onTestFinished(() => void (program.isAlive && process.kill(-program.pid, "SIGKILL")));
  await program.until(" end");
  const [, pid, names = ""] = /ready as (\d+) with (\S+) end/.exec(program.printed) ?? [];
  const { ide_id } = await porthole.call("ide_attach", { pid: Number(pid) });
  return { program, ide_id, pid: Number(pid), pointNames: names.split(",") };
}

test("a compiler's points, extensions and topics are in the tools, and follow what it registers", async ({
  porthole,
}) => {
  const { program, ide_id, pid, pointNames } = await attachToScript(porthole);
  const ask = (tool: string, input = {}) => porthole.call(tool, { ide_id, ...input });
  const row = async () => (await porthole.call("arch_list_ides")).ides.find((ide) => ide.ide_id === ide_id);
  const before = await row();
  expect(before).toMatchObject({ pid, counts: "loaded" });

  const { extension_points: points } = await ask("arch_list_extension_points");
  expect(points.map(({ name }) => name)).toEqual(pointNames);
  expect(pointNames.length).toBeGreaterThan(10);
  const extended = points.find(({ extensions_count }) => extensions_count > 0);
  const { extensions } = await ask("arch_list_extensions_for_ep", { extension_point_name: extended.name });
  expect(extensions[0].effective_class).toMatch(/^(com\.intellij|org\.jetbrains)\./);
  expect((await row()).warnings.join()).not.toContain("Plugins could not be read");
  expect((await ask("arch_check")).problems).toEqual([]);
  // The compiler's container lacks a method of the IDE's, which costs only what needs it.
  expect((await row()).warnings).toContainEqual(
    expect.stringMatching(/^Light services .* has no .*#instances/),
  );

  const { topics, warnings } = await ask("events_list_topics", {
    include_bundled: true,
    listener_contains: "Dumb",
  });
  expect({ topics, warnings }).toMatchObject({
    topics: [
      {
        field_name: "DUMB_MODE",
        listener_class_name: "com.intellij.openapi.project.DumbService$DumbModeListener",
      },
    ],
    warnings: [],
  });

  const { revision } = await row();
  expect((await row()).revision).toBe(revision);
  await program.tell("register", "done");
  const late = await ask("arch_find_extenders_of", { target: "script.late" });
  expect(late.extensions).toMatchObject([
    { effective_class: "Compiler$Latecomer", registered_in_code: true },
  ]);
  expect(JSON.stringify(late)).not.toContain("hunter2");
  expect((await row()).revision).toBeGreaterThan(revision);
  await program.tell("remove", "done");
  expect((await ask("arch_find_extenders_of", { target: "script.late" })).total).toBe(0);
  expect(program.printed).toMatch(/ end\ndone\ndone\n$/);
});

test("doctor finds no fault with a compiler, and notes what only a whole IDE has", async ({ porthole }) => {
  const { pid } = await attachToScript(porthole);
  const { stdout, code } = await porthole.cli(["doctor", "--ide", String(pid)]);
  expect(stdout).toMatch(/^ok +Plugins +Read[^]*^ok +Extensions +Read[^]*^note +Editor tabs/m);
  expect(code).toBe(0);
});

test("the Explorer shows what a compiler registers without being asked, in each mode", async ({
  porthole,
  page,
}) => {
  const { program, ide_id } = await attachToScript(porthole);
  const item = (name: string) => page.getByRole("treeitem", { name });
  const details = page.getByRole("region", { name: "Details" });
  await page.goto(`/explorer?ide=${ide_id}&mode=points`);
  await expect(item("com.intellij.codeInsight.containerProvider").first()).toBeVisible();
  await page.goto(`/explorer?ide=${ide_id}&mode=points&point=script.late`);
  await expect(details).toContainText("No such extension point");

  await program.tell("register", "done");
  await details.getByRole("link", { name: "Compiler$Latecomer" }).click();
  await expect(details).toContainText("In code");
  for (const name of ["By Plugin", "By Plugin Dependencies"]) {
    await page.getByRole("radio", { name, exact: true }).click();
    await expect(item("IntelliJ core").first()).toBeVisible();
  }

  await porthole.call("ide_detach", { ide_id });
  await expect(page.getByText("No such IDE")).toBeVisible();
});

test("the Explorer shows what a compiler registered while another view was open", async ({
  porthole,
  page,
}) => {
  const { program, ide_id } = await attachToScript(porthole);
  const details = page.getByRole("region", { name: "Details" });
  await page.goto(`/explorer?ide=${ide_id}&mode=points&point=script.late`);
  await expect(details).toContainText("No such extension point");
  await page.getByRole("link", { name: "Tools" }).click();
  await expect(page.getByRole("heading", { name: "Tools", level: 1 })).toBeVisible();

  // Nobody looks now, so the listing on the way back finds the change, and is answered ahead of its event.
  await program.tell("register", "done");
  await page.goBack();
  await expect(details.getByRole("link", { name: "Compiler$Latecomer" })).toBeVisible();
});
