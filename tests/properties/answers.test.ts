import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { ANSWER_TOKENS } from "../../server/kernel/answer-budget";
import { answerModel } from "../../server/plugins/answers/answer-model";
import { HeldParts } from "../../server/plugins/answers/held-parts";
import { readOn } from "../../server/plugins/answers/read-on";
import { mended, small } from "../answers/support";
import { textOf } from "../support/properties";

const caller = { credential_id: "c", kind: "agent", role: "operator" };
const short = textOf(["a", " word", "\n", "7", '"', "😀", "\u0001", "é", "----"]);
const long = fc.tuple(short, fc.constantFrom(1, 30, 400, 1500)).map(([text, count]) => text.repeat(count));
const many = (entry) =>
  fc
    .tuple(fc.array(entry, { minLength: 1, maxLength: 3 }), fc.constantFrom(2, 60, 400))
    .map(([entries, count]) => Array.from({ length: count }, (_, index) => entries[index % entries.length]));
const asMap = (entries) => Object.fromEntries(entries.map((entry, index) => [`key${index}`, entry]));
const few = (entry) => fc.array(entry, { maxLength: 4 });
const leaf = fc.oneof(short, long, fc.integer(), fc.constant(null), many(short), many(short).map(asMap));
const around = (entry) => fc.oneof(entry, few(entry), few(entry).map(asMap));
const field = fc.oneof(long, around(around(leaf)), many(few(short).map(asMap)));
const output = fc.array(field, { minLength: 2, maxLength: 4 }).map(asMap);

test("any answer is cut to the budget, and nothing in it is lost", () =>
  fc.assert(
    fc.asyncProperty(output, async (whole) => {
      const held = new HeldParts();
      const callTool = async ({ name, arguments: asked }) => {
        const tool = { name, effect: "read", input: z.object({}) };
        const call = async (input) => ({
          input,
          output: name === "read_answer" ? readOn(held, input.cursor, caller) : whole,
        });
        const text = JSON.stringify(
          await answerModel({ tool, asked, caller, answerTokens: ANSWER_TOKENS, call }, held),
        );
        return { content: [{ text }], structuredContent: JSON.parse(text) };
      };
      const answer = await mended({ callTool }, await small({ callTool }, "any"));
      expect(answer).toEqual(whole);
    }),
  ));
