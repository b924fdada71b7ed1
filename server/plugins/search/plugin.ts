import { z } from "zod";
import { looksLikePattern } from "../../../shared/pattern-signs";
import { PortholeError } from "../../kernel/errors";
import type { Plugin } from "../../kernel/plugin";
import { type CallContext, defineTool } from "../../kernel/tool";
import { validate } from "../../kernel/validate";
import { STREAMS } from "../../output/format";
import { outputDirectory } from "../../runner/protocol";
import type { Home } from "../../store/home";
import { VERSION } from "../../store/installation";
import {
  outputPattern,
  type Processes,
  processesPlugin,
  processId,
  processResource,
} from "../processes/plugin";
import type { Services } from "../services";
import { SearchThread } from "./search-thread";
import { Turns } from "./turns";
import type { Match } from "./worker";

const RUNS_IN_A_BATCH = 1000;

const searchInput = z.strictObject({
  query: z.string().min(1).max(1000),
  process_id: processId.optional().describe("By default, all kept runs."),
  regex: z.boolean().default(false),
  ignore_case: z.boolean().default(false),
  max_results: z.int().min(1).max(1000).default(100),
  cursor: z
    .string()
    .regex(/^\w+:\d{1,15}$/, "expected the next_cursor of an earlier page")
    .optional(),
});

/** One more than was asked for, if there is one, which is where the next page starts. */
async function search(
  input: z.infer<typeof searchInput>,
  { caller, signal }: CallContext,
  processes: Processes,
  home: Home,
): Promise<Match[]> {
  signal.throwIfAborted();
  const [startId, startOffset] = input.cursor?.split(":") ?? [];
  const among = input.process_id === undefined ? caller.scope?.map(({ id }) => id) : [input.process_id];
  if (startId && among && !among.includes(startId))
    throw new PortholeError("invalid_input", "The cursor is from another search.");

  const thread = new SearchThread(input);
  const matches: Match[] = [];
  try {
    for await (const ids of processes.idsWithOutput({ among, startId }, RUNS_IN_A_BATCH)) {
      const logs = ids.map((id) => ({
        process_id: id,
        directory: outputDirectory(home.root, id),
        from: id === startId ? Number(startOffset) : 0,
      }));
      matches.push(...(await thread.search({ logs, limit: input.max_results + 1 - matches.length }, signal)));
      if (matches.length > input.max_results) break;
    }
    return matches;
  } finally {
    await thread.close();
  }
}

function hintFor({ query, regex, ignore_case }: z.infer<typeof searchInput>): string | undefined {
  const hints = [
    !regex &&
      looksLikePattern(query) &&
      "The query was taken as plain text. For a regular expression, set regex to true.",
    !ignore_case && /\p{Cased}/u.test(query) && "Letter case had to match, unless ignore_case is true.",
  ];
  return hints.filter(Boolean).join(" ") || undefined;
}

const searchTools = (processes: Processes, home: Home, turns: Turns) => ({
  search_process_output: defineTool({
    name: "search_process_output",
    description:
      "Find lines in the output of running and past processes, newest run first. " +
      "Pass a match's offset to read_process_output to see what follows.",
    toolset: "process",
    effect: "read",
    role: "viewer",
    withinScope: true,
    secretFields: ["query"],
    input: searchInput,
    output: z.object({
      matches: z.array(
        z.object({
          process_id: z.string(),
          name: z.string().optional().describe("Its run's."),
          time: z.int().describe("When the line was printed."),
          offset: z.int().describe("Where the line starts, or in a long line a place just before the match."),
          line: z.string(),
          stream: z.enum(STREAMS),
          shown_by: z
            .object({ from: z.int(), to: z.int() })
            .optional()
            .describe("For a line that is long or redrawn: the bytes whose text has the match."),
        }),
      ),
      next_cursor: z.string().optional(),
      hint: z.string().optional().describe("With no match: what may be why."),
    }),
    resources: ({ process_id }) => (process_id === undefined ? [] : [processResource(process_id)]),
    async run(input, context) {
      if (input.regex) validate(outputPattern, input.query, "query");
      if (input.process_id !== undefined) await processes.get(input.process_id);
      const matches = await turns.take(context.caller.credential_id, () =>
        search(input, context, processes, home),
      );
      const [next] = matches.splice(input.max_results);
      const ids = [...new Set(matches.map(({ process_id }) => process_id))];
      const runs = await processes.list({ ids, include_terminated: true, max_results: ids.length });
      const names = new Map(runs.processes.map(({ process_id, name }) => [process_id, name]));
      return {
        matches: matches.map(({ start: _start, ...match }) => ({
          ...match,
          name: names.get(match.process_id),
        })),
        next_cursor: next && `${next.process_id}:${next.start}`,
        hint: matches.length === 0 ? hintFor(input) : undefined,
      };
    },
  }),
});

export type SearchTools = ReturnType<typeof searchTools>;

export const searchPlugin: Plugin<Services> = {
  id: "porthole.search",
  name: "Search",
  version: VERSION,
  description: "Finds lines in the kept output of all runs.",
  dependsOn: [processesPlugin.id],
  activate(context) {
    context.contributeTools(searchTools(context.use(processesPlugin), context.services.home, new Turns()));
  },
};
