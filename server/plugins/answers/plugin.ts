import { z } from "zod";
import type { Plugin } from "../../kernel/plugin";
import { modelAdaptersPoint } from "../../kernel/points";
import { defineTool } from "../../kernel/tool";
import { VERSION } from "../../store/installation";
import type { Services } from "../services";
import { answerModel } from "./answer-model";
import { HeldParts, partCursor } from "./held-parts";

const answerTools = (held: HeldParts) => ({
  read_answer: defineTool({
    name: "read_answer",
    description:
      "Read on in an answer that was too long. An answer's `more` has the call for what it left out.",
    toolset: "answers",
    effect: "read",
    role: "viewer",
    withinScope: true,
    input: z.strictObject({ cursor: partCursor }),
    output: z.object({
      part: z.unknown().describe("More of a text, a list or a map."),
      next_cursor: z.string().optional(),
    }),
    run: async ({ cursor }, { caller }) => (await import("./read-on")).readOn(held, cursor, caller),
  }),
});

export type AnswerTools = ReturnType<typeof answerTools>;

export const answersPlugin: Plugin<Services> = {
  id: "porthole.answers",
  name: "Answers for models",
  version: VERSION,
  description: "Keeps each answer small enough for a model, and gives the call for the rest.",
  toolsets: [{ name: "answers", always: true }],
  activate(context) {
    const held = new HeldParts();
    context.contributeTools(answerTools(held));
    context.contribute(modelAdaptersPoint, {
      name: "budget",
      call: (request) => answerModel(request, held),
    });
  },
};
