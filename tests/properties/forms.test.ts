import fc from "fast-check";
import { expect, test } from "vitest";
import { readable } from "../../components/explorer/details/description";
import { draftOf, readDraft } from "../../components/tools/form/draft";
import { ODD_CHARACTERS, textOf } from "../support/properties";

const word = textOf(["a", " ", '"', "\\", "\n", "/", "__proto__", ...ODD_CHARACTERS]).filter(Boolean);
const someOf = (item) => fc.array(item, { minLength: 1, maxLength: 3 });
const named = (item) => fc.uniqueArray(fc.tuple(word, item), { minLength: 1, selector: ([name]) => name });

/** A shape, and a value that fills it. */
const { filled } = fc.letrec((tie) => ({
  filled: fc.oneof(
    { maxDepth: 3 },
    word.map((value) => [{ kind: "text" }, value]),
    fc.maxSafeInteger().map((value) => [{ kind: "integer" }, value]),
    fc.double({ min: 1e-300, max: 1e15, noNaN: true }).map((value) => [{ kind: "number" }, -value]),
    someOf(word).map((options) => [{ kind: "choice", options }, options[0]]),
    someOf(word).map((value) => [{ kind: "json" }, value]),
    tie("filled").map(([item, value]) => [{ kind: "list", item }, [value, value]]),
    fc.tuple(word, tie("filled")).map(([name, [item, value]]) => [{ kind: "map", item }, { [name]: value }]),
    named(tie("filled")).map((fields) => [
      { kind: "object", properties: fields.map(([name, [shape]]) => ({ name, shape, required: true })) },
      Object.fromEntries(fields.map(([name, [, value]]) => [name, value])),
    ]),
  ),
}));

test("a tool's form gives back the input that it was filled from", () => {
  fc.assert(
    fc.property(filled, ([shape, value]) => {
      const { input, problems } = readDraft(shape, draftOf(shape, value));
      expect([JSON.stringify(input), problems.size]).toEqual([JSON.stringify(value), 0]);
    }),
  );
});

test("what is typed for a number is that number, or is marked as a problem", () => {
  const typed = textOf(["0", "1", "9", "99999999", ".", "-", "+", "e", "x", "_", ",", " ", "Infinity"], 5);
  fc.assert(
    fc.property(fc.constantFrom("number", "integer"), typed, (kind, text) => {
      const { input, problems } = readDraft({ kind }, { text });
      expect(input).toBe(problems.size === 0 ? Number.parseFloat(text) : undefined);
      expect(
        problems.size === 1 || (kind === "integer" ? Number.isSafeInteger : Number.isFinite)(input),
      ).toBe(true);
    }),
    { numRuns: 1000 },
  );
});

test("a plugin's description loses the tags that format it, and none of its words", () => {
  const tags = ["<p>", "</P>", "<br/>", '<a href="x">', "</a>", "<b>", "<ul\n>", "</li>", "\r\n", "&nbsp;"];
  const words = [
    ["word", "word"],
    ["&lt;b&gt;", "<b>"],
    ["&amp;lt;", "&lt;"],
    ["<script>", "<script>"],
    ["<bold>", "<bold>"],
    ["<li>", "•"],
    ["1<2", "1<2"],
    ["é😀", "é😀"],
  ];
  const piece = fc.constantFrom(...words, ...tags.map((tag) => [tag, ""]));
  fc.assert(
    fc.property(fc.array(piece, { size: "medium" }), (pieces) => {
      const [written, shown] = [0, 1].map((side) => pieces.map((one) => one[side]).join(" "));
      expect(readable(written).match(/\S+/g)).toEqual(shown.match(/\S+/g));
    }),
  );
});
