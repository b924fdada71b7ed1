import fc from "fast-check";
import semver from "semver";
import { describe, expect, test } from "vitest";
import { buildConflict, isNewer } from "../../server/plugins/intellij/versions";
import { parseXml } from "../../server/plugins/intellij/xml";
import { parseJson } from "../../server/plugins/vscode/json";
import { damaged, ODD_CHARACTERS, textOf } from "../support/properties";

const part = fc.constantFrom(0, 1, 2, 9, 10, 100, 242);
const version = fc.tuple(part, part, part).map((parts) => parts.join("."));

test("versions and builds of three numbers are ordered as semver orders them", () => {
  const property = fc.property(version, version, version, fc.constantFrom("", "IC-"), (a, b, c, product) => {
    expect(isNewer({ version: a }, { version: b })).toBe(semver.gt(a, b));
    expect(!buildConflict({ since_build: b, until_build: c }, product + a)).toBe(
      semver.satisfies(a, `${b} - ${c}`),
    );
    const branch = `${semver.major(c)}.*`;
    expect(!buildConflict({ until_build: branch }, product + a)).toBe(semver.satisfies(a, `<=${branch}`));
  });
  fc.assert(property);
});

describe("XML", () => {
  const text = textOf(["a", "<", ">", "&", '"', "]]>", "a b", "&amp;", "é\u2028😀"], 4);
  const escape = (raw: string) => raw.replaceAll(/[<>&"]/g, (character) => `&#${character.codePointAt(0)};`);
  const { element } = fc.letrec((tie) => ({
    element: fc.record({
      name: fc.constantFrom("idea-plugin", "a.b", "é"),
      attributes: fc.dictionary(fc.constantFrom("id", "constructor"), text),
      text,
      children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie("element"), { maxLength: 3 })),
    }),
  }));

  /** Each tag ends a line, straight after its name. Notes in `lines` where each starts. */
  function print({ name, attributes, text: content, children }, lines: string[]) {
    const line = lines.length;
    const pairs = Object.entries(attributes).map(([key, value]) => `${key}="${escape(value)}"`);
    lines[line - 1] += `<${name}`;
    lines.push(`${pairs.join(" ")}>${escape(content)}<!-- <a> -->`);
    const placed = children.map((child) => print(child, lines));
    lines[lines.length - 1] += `</${name}>`;
    return { name, attributes, text: content, children: placed, line };
  }

  function parse(source: string) {
    const warnings = [];
    const warn = (problem: string) => warnings.push(problem);
    return { root: parseXml({ text: source, file: "a.xml", warn, onElement() {} }), warnings };
  }

  test("any tree comes back with its lines, whatever ends them", () => {
    const property = fc.property(element, fc.constantFrom("\n", "\r\n"), (tree, newline) => {
      const lines = ["", '<?xml version="1.0"?>'];
      const root = print(tree, lines);
      expect(parse(lines.join(newline))).toMatchObject({ root, warnings: [] });
    });
    fc.assert(property);
  });

  test("damage keeps what came before it, and any warning has a line", () => {
    const rest = damaged('<b c="d">&amp;<![CDATA[e]]></b></a>', ["<", ">", "&", '"', "x:", "\0", "\n"]);
    const property = fc.property(rest, (source) => {
      const { root, warnings } = parse(`<a><id>kept</id>${source}`);
      expect(root.children[0]).toMatchObject({ name: "id", text: "kept" });
      for (const warning of warnings) expect(warning).toMatch(/^a\.xml, line \d+: /);
    });
    fc.assert(property);
  });
});

test("a VS Code manifest reads as JSON does, with comments and either line end", () => {
  const property = fc.property(fc.json(), textOf(["a", '"', ...ODD_CHARACTERS.slice(0, 2)]), (json, note) => {
    fc.pre(!json.includes("__proto__"));
    expect(parseJson(`// ${note}\r\n[${json}, /* ${note} */]\n`)).toEqual([JSON.parse(json)]);
  });
  fc.assert(property);
});
