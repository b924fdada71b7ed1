import { describe, expect, test } from "vitest";
import { parseDotenv } from "../../shared/dotenv";
import { upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";

const environment = { PATH: "/bin", EMPTY: "", SET: "set", lower: "low", _: "/bin/env" };

test.each([
  ['X="q" # c', "q"],
  ["X='q'# c", "q"],
  ["export X = one two # c", "one two"],
  ["X: yaml", "yaml"],
  ["X=a#b", "a#b"],
  ["X=#fff", "#fff"],
  ["X= # c", ""],
  ["X=https://host/a%20b?c=d#top", "https://host/a%20b?c=d#top"],
  ['X="one\r\n#two\\n\\"three\\" \\\\"', 'one\n#two\n"three" \\'],
  ["X='$SET ${SET} \\n\\'", "$SET ${SET} \\n\\"],
  ["X=C:\\new\\$SET", "C:\\new$SET"],
  ["\ufeffX=/opt/tools/bin:$PATH", "/opt/tools/bin:/bin"],
  ["PATH=/a:$PATH\nPATH=/b:${PATH}\nX=$PATH", "/b:/a:/bin"],
  ["X=${B:-fallback} ${EMPTY:-a} ${EMPTY-b}${B-c} ${SET:-d} ${B:=e}", "fallback a c set e"],
  ["X=${SET:+a}${EMPTY:+b}${EMPTY+c}${B+d}${SET:?}", "acset"],
  ['X=${B:-${C:-$SET/x}} ${B:-{"a":1}}', 'set/x {"a":1}'],
  ["X=${lower} $lower ${constructor}", "low $lower ${constructor}"],
  ["X=$2b$10$N9qo$$a$_b${c$", "$2b$10$N9qo$$a$_b${c$"],
  ["A='$SET'\nX=$A", "$SET"],
  ["X=$(echo a)", "$(echo a)"],
  ["X=`echo a`", "`echo a`"],
])("%j gives %j", (text, value) => {
  expect(parseDotenv(text, { environment })).toMatchObject({ variables: { X: value }, badLines: [] });
});

test("with no environment, nothing is filled in", () => {
  expect(parseDotenv("A=1\nB=$A ${A} ${C:-d}").variables.B).toBe("$A ${A} ${C:-d}");
});

test("a quote that is left open does not take the lines up to the next quoted value", () => {
  expect(parseDotenv('A="open\nB=1\nC="c"')).toEqual({
    variables: { B: "1", C: "c" },
    badLines: [{ line: 1, reason: "the value of A has no closing quote" }],
  });
});

test("each bad line has its number and a reason that quotes no value", () => {
  const text = "A='1\n2'\nsecret\nB=${NO:?secret}\nC='a'secret\ntwo words=1\nD=\"secret\nE=1";
  expect(parseDotenv(text, { environment })).toEqual({
    variables: { A: "1\n2", E: "1" },
    badLines: [
      { line: 3, reason: "this is not KEY=VALUE" },
      { line: 4, reason: "the value of B needs NO, which is not set" },
      { line: 5, reason: "the value of C goes on after its closing quote" },
      { line: 6, reason: "this is not KEY=VALUE" },
      { line: 7, reason: "the value of D has no closing quote" },
    ],
  });
});

test("a value that would be gigabytes is left out", () => {
  const text = `A=${"a".repeat(100_000)}\nB=\${A:+${"$A".repeat(100_000)}}`;
  expect(parseDotenv(text, { environment }).badLines).toEqual([
    { line: 2, reason: "the value of B is too long" },
  ]);
});

describe.concurrent("PATH=/opt/tools/bin:$PATH", () => {
  const porthole = sharedPorthole();
  const launching = { environment: { PATH: "/usr/bin:/bin" } };
  const dotenv = "PATH=/opt/tools/bin:$PATH";

  test("lies over the launching PATH with a Procfile", async () => {
    await using stack = await upStack(porthole, { Procfile: "a: printenv PATH", ".env": dotenv }, launching);
    await stack.until({ a: "completed" });
    expect(await stack.outputOf("a")).toBe("/opt/tools/bin:/usr/bin:/bin\n");
  });

  test("counts in a process-compose file's text and as an env_file, but not in its processes", async () => {
    const files = {
      "process-compose.yaml": `processes:
  plain: {command: printenv PATH}
  named: {command: printenv PATH, environment: ["PATH=\${PATH}"]}
  filed: {command: printenv PATH, env_file: vars}`,
      ".env": `${dotenv}\nPASSWORD=pa$SWORD`,
      vars: dotenv,
    };
    await using stack = await upStack(porthole, files, launching);
    await stack.until({ plain: "completed", named: "completed", filed: "completed" });
    expect(await Promise.all(["plain", "named", "filed"].map((name) => stack.outputOf(name)))).toEqual([
      "/usr/bin:/bin\n",
      "/opt/tools/bin:/usr/bin:/bin\n",
      "/opt/tools/bin:/usr/bin:/bin\n",
    ]);
    expect((await stack.status()).warnings).toEqual([
      expect.stringMatching(/\.env, line 2: the value of PASSWORD names a variable that is not set/),
    ]);
  });

  test("adds to the account's PATH in a launch", async () => {
    const launch = { command: "printenv PATH X", wait_for_completion: true };
    const plain = await porthole.call("launch_process", launch);
    const added = await porthole.call("launch_process", { ...launch, dotenv: `${dotenv}\nX="q" # c` });
    expect(added.stdout).toBe(`/opt/tools/bin:${plain.stdout}q\n`);
    const over = await porthole.call("launch_process", { ...launch, ...launching, dotenv });
    expect(over.stdout).toBe("/opt/tools/bin:/usr/bin:/bin\n");
    await expect(porthole.call("launch_process", { ...launch, dotenv: "A=1\nB='" })).rejects.toThrow(
      "Line 2 of the variables: the value of B has no closing quote.",
    );
  });
});
