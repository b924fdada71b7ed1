import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { ODD_CHARACTERS, textOf } from "../support/properties";
import { HAS_STANDBY, waitForStandby } from "../support/standby";
import { isAlive, runnerPid, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

async function standbyOf(server) {
  await server.run("true");
  return waitForStandby(runnerPid(server));
}

/** What a run can find out about how it was started. */
async function inspect(input: object = {}, comment = "") {
  const facts =
    "pwd -P; umask; grep ^Sig[BI] /proc/self/status; ls /proc/$$/fd; stat -Lc %F /dev/std{in,out,err}";
  const command = `cat /proc/$$/{cmdline,environ}; ${facts}; [ $(ps -o sid= $$) = $$ ] && : ${comment}`;
  const { process_id, status } = await porthole.run(command, input);
  const { pid } = await porthole.call("get_process", { process_id });
  const output = (await porthole.download(process_id)).toString().replace(process_id, "ID");
  return { pid, seen: { status, parts: output.split("\0").toSorted() } };
}

describe.skipIf(!HAS_STANDBY)("the shell that is forked ahead", () => {
  test("starts a command just as a spawn does, whatever its text, directory and variables", async () => {
    const punctuation = " \n\t'\"\\$`!#*~=;&{}%-\x01\x7f\x81\x88".split("");
    const text = textOf([...punctuation, "$(exit 9)", "''", ...ODD_CHARACTERS]);
    const name = fc.constantFrom("A", "_", "IFS", "PS4", "OLDPWD", "PWD", "CDPATH", "ENV", "PPID", "MAIL");
    let count = 0;
    const property = fc.asyncProperty(text, fc.dictionary(name, text), async (words, environment) => {
      const link = join(porthole.project, `${(count += 1)} ${words}`);
      mkdirSync(`${link}.real`);
      symlinkSync(`${link}.real`, link);
      const input = { working_directory: link, environment };
      const comment = `#${words.replaceAll("\n", "\n#")}`;

      const standby = await standbyOf(porthole);
      const ahead = await inspect(input, comment);
      // No shell can pass this variable on.
      const spawned = await inspect({ ...input, environment: { ...environment, "a.b": "" } }, comment);
      expect([ahead.pid, ahead.seen.status]).toEqual([standby, "COMPLETED"]);
      expect(ahead.seen.parts.join()).toContain(realpathSync(link));
      expect(spawned.seen.parts).toEqual([...ahead.seen.parts, "a.b="].toSorted());
    });
    await fc.assert(property, { numRuns: 15 });
  });

  test.each([{ OPTIND: "x" }, { LINENO: "7" }, { LARGE: "x".repeat(40_000) }])(
    "is passed over for variables that it might not pass on (%#)",
    async (environment) => {
      const standby = await standbyOf(porthole);
      const { pid, seen } = await inspect({ environment });
      expect(pid).not.toBe(standby);
      expect(seen.parts).toContain(Object.entries(environment)[0].join("="));
    },
  );

  test("is not missed when someone has killed it", async () => {
    const runner = runnerPid(porthole);
    // A runner that is held up meets the launch before it has reaped the shell, about every other time.
    for (let round = 0; round < 6; round += 1) {
      const standby = await standbyOf(porthole);
      process.kill(runner, "SIGSTOP");
      const result = porthole.run("echo fine");
      try {
        await porthole.call("whoami");
        process.kill(standby, "SIGKILL");
        await expect.poll(() => isAlive(standby)).toBe(false);
      } finally {
        process.kill(runner, "SIGCONT");
      }
      expect(await result).toMatchObject({ status: "COMPLETED", stdout: "fine\n" });
    }
  });

  test("ends when the runner is killed", async () => {
    await using own = await startPorthole();
    const standby = await standbyOf(own);
    process.kill(runnerPid(own), "SIGKILL");
    await expect.poll(() => isAlive(standby)).toBe(false);
  });
});
