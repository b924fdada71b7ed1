import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { evaluate, replaceExpressions } from "../../server/plugins/stacks/formats/process-compose/expansion";
import { renderTemplate } from "../../server/plugins/stacks/formats/process-compose/template";
import { parseDotenv } from "../../shared/dotenv";
import { ODD_CHARACTERS, textOf, waysToSave } from "../support/properties";

const name = fc.constantFrom("A", "B_2", "export", "lower", "a.b", "constructor");
const filler = fc.constantFrom("", "\n", "# A=no\n", "  \t\n", ` # it's "odd\u2028A=no\n`);
const PUNCTUATION = [
  "a",
  " ",
  "#",
  "=",
  ":",
  "%41",
  "`",
  "$",
  "$A",
  "${A}",
  "\\",
  "'",
  '"',
  ...ODD_CHARACTERS,
];

describe(".env", () => {
  const entry = fc.oneof(
    textOf([...PUNCTUATION, "\n"]).map((value) => [value, `"${value.replaceAll(/["$\\]/g, "\\$&")}"`]),
    textOf([...PUNCTUATION.filter((piece) => piece !== "'"), "\n"]).map((value) => [value, `'${value}'`]),
    textOf(["a", "a b", "a#", "=", "a'", "é\u2028é"]).map((value) => [value, value]),
  );
  const line = fc.tuple(filler, fc.constantFrom("", "export "), name, entry, fc.constantFrom("", " # note"));

  test("any values come back, however they are quoted and whatever stands around them", () => {
    const property = fc.property(fc.array(line), waysToSave, (lines, save) => {
      const text = lines.map(
        ([before, word, key, [, spelt], after]) => `${before}${word}${key}=${spelt}${after}`,
      );
      const { variables: values, badLines } = parseDotenv(save(text.join("\n")), {
        environment: { A: "no" },
      });
      expect(badLines).toEqual([]);
      expect(Object.entries(values)).toEqual([...new Map(lines.map(([, , key, [value]]) => [key, value]))]);
    });
    fc.assert(property);
  });

  test("a bad line is reported by its number, and costs no other", () => {
    const bad = fc.constantFrom("no assignment", "=1", "X='a' b", 'X="a"b');
    const property = fc.property(entry, bad, ([value, spelt], mistake) => {
      const { variables: values, badLines } = parseDotenv(`A=${spelt}\n${mistake}\nB=${spelt}`);
      const numbers = badLines.map(({ line: number }) => number);
      expect([values, numbers]).toEqual([{ A: value, B: value }, [spelt.split("\n").length + 1]]);
    });
    fc.assert(property);
  });
});

describe("${…}", () => {
  const expand = (text: string, variables) =>
    replaceExpressions(text, (expression) => evaluate(expression, (key) => variables[key]));

  // Left out, since process-compose differs there: globs in a replacement, and an offset before the start.
  test("every operator gives what bash gives", () => {
    const word = textOf(["a", "b", ".", "é", "😀"], 3);
    const glob = textOf(["a", "b", ".", "*", "?", "😀"], 5);
    const operation = fc.oneof(
      fc.constantFrom("", "^", "^^", ",", ",,"),
      fc.tuple(fc.constantFrom(":-", "-", ":+", "+", ":="), fc.oneof(word, fc.constant("${B:-${A}}x"))),
      fc.tuple(fc.constantFrom("#", "##", "%", "%%"), glob),
      fc.tuple(fc.constantFrom("/", "//", "/#", "/%"), word.filter(Boolean), fc.constant("/"), word),
      fc.tuple(fc.constant(": "), fc.integer({ min: -1, max: 8 }), fc.constantFrom("", ":0", ":2", ":9")),
    );
    const expression = fc.oneof(
      { arbitrary: operation.map((parts) => `\${A${[parts].flat().join("")}}`), weight: 20 },
      { arbitrary: fc.constant("${#A}"), weight: 1 },
    );
    const value = fc.option(textOf(["a", "b", "B", ".", "é", "😀"], 6), { nil: undefined });
    const cases = fc.sample(fc.tuple(expression, value), 20 * fc.readConfigureGlobal().numRuns);

    const script = cases.map(([text, A]) => `${A === undefined ? "unset A" : `A='${A}'`}; echo "${text}"`);
    const env = { PATH: process.env.PATH, LC_ALL: "C.UTF-8" };
    const answers = execFileSync("bash", { input: script.join("\n"), env, encoding: "utf8" }).split("\n");
    const differences = cases
      .map(([text, A], index) => ({ text, A, ours: expand(text, { A }), bash: answers[index] }))
      .filter(({ ours, bash }) => ours !== bash);
    expect(differences.slice(0, 10)).toEqual([]);
  });

  test("doubling each $ keeps any text as it is, and a value is never expanded again", () => {
    const property = fc.property(textOf([...PUNCTUATION, "{", "}", "\n"]), (text) => {
      expect(expand(text.split("$").join("$$"), { A: "no" })).toBe(text);
      expect(expand("${A}${NO:-${A}}${X/x/${A}}", { A: text, X: "x" })).toBe(text.repeat(3));
    });
    fc.assert(property);
  });
});

describe("templates", () => {
  const variables = { YES: "y", EMPTY: "", OFF: "false", DEEP: { ER: "d" } };
  const render = (template: string) =>
    renderTemplate(
      template,
      variables,
      () => {},
      () => {},
    );
  const holds = (value: string) => !["", "false"].includes(value);

  // Each part is made together with what it should give.
  const { template } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom([".YES", "y"], [".EMPTY", ""], [".OFF", "false"], [".DEEP.ER", "d"]),
      textOf(["a", " ", "}}", "{{", '"', "\\", ")", ...ODD_CHARACTERS], 4).map((text) => [
        JSON.stringify(text),
        text,
      ]),
      tie("value").map(([source, value]) => [`(not ${source})`, String(!holds(value))]),
      fc
        .tuple(fc.constantFrom("or", "and", "eq", "ne"), tie("value"), tie("value"))
        .map(([word, [left, a], [right, b]]) => {
          const results = { or: holds(a) ? a : b, and: holds(a) ? b : a, eq: a === b, ne: a !== b };
          return [`(${word} ${left} ${right})`, String(results[word])];
        }),
    ),
    part: fc.oneof(
      { maxDepth: 3 },
      textOf(["a", " ", "}", '"', "\n"], 3).map((text) => [text, text]),
      textOf(["a", " if ", '"', "`", "}}", "\n"], 3).map((text) => [`{{/* ${text} */}}`, ""]),
      tie("value").map(([source, value]) => [`{{ ${source} }}`, value]),
      tie("value").map(([source, value]) => [`< \n{{- ${source} -}}\t>`, `<${value}>`]),
      fc
        .tuple(tie("value"), tie("template"), tie("value"), tie("template"), tie("template"))
        .map(([first, a, second, b, c]) => [
          `{{if ${first[0]}}}${a[0]}{{else if ${second[0]}}}${b[0]}{{else}}${c[0]}{{end}}`,
          holds(first[1]) ? a[1] : (holds(second[1]) ? b : c)[1],
        ]),
    ),
    template: fc
      .array(tie("part"), { maxLength: 3 })
      .map((parts) => [0, 1].map((side) => parts.map((part) => part[side]).join(""))),
  }));

  test("any template gives what its parts mean", () => {
    const property = fc.property(template, ([source, expected]) => {
      expect(render(source)).toBe(expected);
    });
    fc.assert(property);
  });

  test("an action whose brackets do not pair up is refused", () => {
    const property = fc.property(fc.nat(3), fc.nat(3), (opened, closed) => {
      fc.pre(opened !== closed);
      expect(() => render(`{{ ${"(".repeat(opened)}.YES${")".repeat(closed)} }}`)).toThrow("not understood");
    });
    fc.assert(property);
  });
});
