import { z } from "zod";
import { cursorAt, type RecordPlace } from "../../../shared/log-records";
import { looksLikePattern } from "../../../shared/pattern-signs";
import { hasFailed } from "../../../shared/run-filter";
import { defineTool } from "../../kernel/tool";
import { namedProcess, processId } from "../processes/plugin";
import type { BlockReader } from "./block-reader";
import { findCause } from "./cause";
import { countRecords } from "./counts";
import { groupErrors } from "./errors";
import { findRecords } from "./query";
import { namedSubject, type Runs, subject } from "./runs";
import { level, likelyCause, logCounts, logError, logRecord } from "./schemas";

const MAX_CONDITIONS = 20;
const TEXT_IS_PLAIN =
  "text is taken as it is. For a regular expression, use search_process_output with regex.";

const hintFor = (text = ""): string | undefined => (looksLikePattern(text) ? TEXT_IS_PLAIN : undefined);

const reads = { effect: "read", role: "viewer" } as const;
const sought = z.string().max(1000);

const selection = subject.extend({
  level: level.optional().describe("The least."),
  text: sought.optional(),
  where: z
    .record(sought, z.union([sought, z.number(), z.boolean(), z.null()]))
    .refine((where) => Object.keys(where).length <= MAX_CONDITIONS, `at most ${MAX_CONDITIONS} fields`)
    .optional()
    .describe('Such as {"req.id": 7}. The path "*" means anywhere.'),
  since: z.int().optional(),
  until: z.int().optional(),
});

const cursor = z
  .string()
  .regex(/^\d{1,15}:\w{1,64}:\d{1,15}$/, "expected the next_cursor of an earlier page")
  .transform((text): RecordPlace => {
    const [time, process_id = "", offset] = text.split(":");
    return { time: Number(time), process_id, offset: Number(offset) };
  });

export const logTools = (runs: Runs, reader: BlockReader) => ({
  log_query: defineTool({
    ...reads,
    name: "log_query",
    description: "Get a run's or a stack's latest log records that match, with fields and traces.",
    toolset: "process",
    secretFields: ["text", "where"],
    input: selection.extend({
      direction: z.enum(["backward", "forward"]).default("backward"),
      limit: z.int().min(1).max(1000).default(100),
      cursor: cursor.optional(),
    }),
    output: z.object({
      records: z.array(logRecord),
      next_cursor: z.string().optional(),
      hint: z.string().optional().describe("With no record: what may be why."),
    }),
    resources: namedSubject,
    forModels: {
      whyEmpty: ({ level: least }) => [
        least && "Lines that state no level were left out. To see them, give no level.",
      ],
    },
    async run(input, { signal }) {
      const { level: least, text, where, direction, limit } = input;
      const sources = (await runs.sourcesOf(input)).map((source) => source.keepTimes(input));
      for (const source of sources) if (input.cursor) source.keepBeyond(input.cursor, direction);
      const query = { filter: { level: least, text, where }, direction, limit };
      const { records, hasMore } = await findRecords(sources, query, reader.asker(signal));
      const edge = records.at(direction === "forward" ? -1 : 0);
      const hint = edge ? undefined : hintFor(text);
      return { records, next_cursor: hasMore && edge ? cursorAt(edge) : undefined, hint };
    },
  }),

  log_list_errors: defineTool({
    ...reads,
    name: "log_list_errors",
    description: "List a run's or a stack's errors, grouped. Start here after a failure.",
    toolset: "process",
    input: subject.extend({
      limit: z.int().min(1).max(1000).default(10),
      offset: z.int().min(0).default(0),
    }),
    output: z.object({
      errors: z.array(logError),
      total: z.int().describe("Of groups."),
      total_count: z.int().describe("Of errors."),
      ungrouped_count: z
        .int()
        .optional()
        .describe("Errors that are in no group, since there are too many groups."),
      likely_cause: likelyCause
        .optional()
        .describe("Why the run failed, or the stack's latest run that did."),
    }),
    resources: namedSubject,
    async run({ limit, offset, ...input }, { caller, signal }) {
      const ask = reader.asker(signal);
      const sources = await runs.sourcesOf(input);
      const run = input.process_id === undefined ? undefined : sources[0];
      const earlier = run ? await runs.before(run, caller) : [];
      const { errors, total_count } = await groupErrors(sources, earlier, ask);
      const failed = sources.find((source) => hasFailed(source.run));
      return {
        errors: errors.slice(offset, offset + limit),
        total: errors.length,
        total_count,
        ungrouped_count: errors.reduce((rest, { count }) => rest - count, total_count) || undefined,
        likely_cause: failed && (await findCause(failed, ask)),
      };
    },
  }),

  log_count: defineTool({
    ...reads,
    name: "log_count",
    description: "Count the log records that match, by run, and by level over time.",
    toolset: "history",
    secretFields: ["text", "where"],
    input: selection.extend({
      latest_runs: z.boolean().default(false).describe("Of a stack, only each service's latest run."),
      max_buckets: z.int().min(1).max(1000).default(60),
    }),
    output: logCounts.extend({ hint: z.string().optional().describe("With no record: what may be why.") }),
    resources: namedSubject,
    async run(input, { signal }) {
      const { level: least, text, where } = input;
      const sources = (await runs.sourcesOf(input)).map((source) => source.keepTimes(input));
      const filter = { level: least, text, where };
      const counts = await countRecords(sources, filter, input.max_buckets, reader.asker(signal));
      return { ...counts, hint: counts.total === 0 ? hintFor(text) : undefined };
    },
  }),

  log_get_cause: defineTool({
    ...reads,
    name: "log_get_cause",
    description:
      "Get the line near the end of a failed run's output that best says why it failed. " +
      "For a run that is still going, as in a crash loop, it looks at the run before.",
    toolset: "history",
    input: z.strictObject({ process_id: processId }),
    output: z.object({ likely_cause: likelyCause.optional() }),
    resources: namedProcess,
    async run({ process_id }, { caller, signal }) {
      const source = await runs.sourceOf(process_id);
      const [ended] = source.run.status === "RUNNING" ? await runs.before(source, caller) : [source];
      return { likely_cause: ended && (await findCause(ended, reader.asker(signal))) };
    },
  }),
});
