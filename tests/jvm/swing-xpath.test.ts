import fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "../../server/plugins/swing/xpath/compile";
import type { XNode } from "../../server/plugins/swing/xpath/nodes";
import { launchChromium } from "../support/chromium";

/** Forty components, as our nodes and as XML. Each one's name is its place in document order. */
function buildTree() {
  let count = 0;
  const grow = (parent: XNode, depth: number): string =>
    Array.from({ length: depth === 3 ? 0 : 4 - depth }, () => {
      const order = (count += 1);
      const values = {
        name: [String(order)],
        text: order % 4 ? [["Run", " Run  all ", "7"][order % 3]] : [],
      };
      const names = [["A", "B", "C"][(order * order + depth) % 3]];
      const node = { order, parent, children: [], names, text: "", attribute: (name) => values[name] };
      parent.children.push(node);
      const text = values.text.map((value) => ` text="${value}"`).join("");
      return `<${names[0]} name="${order}"${text}>${grow(node, depth + 1)}</${names[0]}>`;
    }).join("");
  const root: XNode = { order: 0, children: [], text: "" };
  const top = { order: 0.1, parent: root, children: [], names: ["T"], text: "", attribute: () => [] };
  root.children.push(top);
  return { root, xml: `<T>${grow(top, 0)}</T>` };
}

const AXES = `child descendant descendant-or-self parent ancestor ancestor-or-self self following preceding
  following-sibling preceding-sibling`.split(/\s+/);
const PREDICATES = [
  "1",
  "2",
  "last()",
  "position() < last() - 1",
  "@text",
  "not(@text)",
  "@text='Run'",
  "@text!='Run'",
  "@text=7",
  "@name mod 3 = 1 or @name > 30 and B",
  "@name div 2 >= 2 * 3 + -1",
  "count(A | *) = 2",
  "*/@text = ../@text",
  "contains(@text, 'un')",
  "starts-with(@name, '1')",
  'normalize-space(@text) = "Run all"',
  "name() = 'B'",
  "substring(@name, 1.5, 1) = '2'",
  "substring-after(@text, 'R') = 'un'",
  "substring-before(@text, 'n') = 'Ru'",
  "translate(@text, 'Rn', 'r') = 'ru'",
  "string-length(concat(@name, @text)) = 5",
  "sum(*/@name) > 40",
  "round(@name div 4) = ceiling(@name div 4)",
  "floor(number(@text)) <= 7",
  "A = true()",
  "boolean(.//child::C[2]) != false()",
  "string(@*) = '3'",
];

test("the evaluator selects what Chromium's does", async () => {
  const predicates = fc
    .array(fc.constantFrom(...PREDICATES), { maxLength: 2 })
    .map((all) => all.map((one) => `[${one}]`).join(""));
  const step = fc
    .tuple(
      fc.constantFrom("/", "//"),
      fc.constantFrom(...AXES),
      fc.constantFrom("A", "B", "*", "*"),
      predicates,
    )
    .map(([slash, axis, name, filter]) => `${slash}${axis}::${name}${filter}`);
  const path = fc.array(step, { minLength: 1, maxLength: 2 }).map((steps) => `//*${steps.join("")}`);
  const union = fc.tuple(path, path, predicates).map(([a, b, filter]) => `(${a} | ${b})${filter}`);
  const xpaths = fc.sample(fc.oneof(path, union), { numRuns: 3000, seed: 1 });

  const { root, xml } = buildTree();
  await using browser = await launchChromium();
  const expected = await (
    await browser.newPage()
  ).evaluate(
    (input) => {
      const parsed = new DOMParser().parseFromString(input.xml, "text/xml");
      return input.xpaths.map((xpath) => {
        const found = parsed.evaluate(xpath, parsed, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
        const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
        return nodes.map((node) => (node as Element).getAttribute("name")).join(",");
      });
    },
    { xml, xpaths },
  );
  expect(expected.filter(Boolean).length).toBeGreaterThan(1000);
  for (const [index, xpath] of xpaths.entries()) {
    const found = compile(xpath, ["name", "text"])(root).map((node) => node.attribute?.("name")[0]);
    expect(found.join(","), xpath).toBe(expected[index]);
  }
});
