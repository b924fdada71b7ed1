import { z } from "zod";
import type { Outcome } from "../exec/plugin";
import { sourceLine } from "./class-file";
import type { Compiled } from "./compiler";

const frames = z.array(z.object({ class_name: z.string(), line: z.int() }));

/** The probe's account of a run. */
export const ending = z.object({
  state: z.enum(["returned", "failed", "interrupted", "not_begun"]),
  value: z.unknown().optional(),
  is_cut: z.boolean().default(false),
  causes: z.array(z.object({ text: z.string(), frames })).default([]),
  /** Those that are still in the script's code after it was interrupted. */
  threads: z.array(z.object({ name: z.string(), frames })).default([]),
  disposal_failures: z.array(z.string()).default([]),
  earlier_running: z.int(),
  printed: z.string(),
});

type Ending = z.infer<typeof ending>;
type LinesOf = (stack: z.infer<typeof frames>) => number[];

export function outcomeOf(run: Ending, { classes }: Compiled, limitMs: number): Outcome {
  const linesOf: LinesOf = (stack) => {
    const lines = stack.flatMap(({ class_name, line }) => {
      const bytes = classes.get(class_name);
      return bytes ? [sourceLine(bytes, line)] : [];
    });
    return lines.filter((line, place) => line !== lines[place - 1]);
  };
  const warnings = [
    run.is_cut && "The result is too large or too deep. What was left out is marked with …",
    run.earlier_running > 0 &&
      `Earlier scripts that timed out are still running there: ${run.earlier_running}.`,
    ...run.disposal_failures.map((failure) => `Disposing the scope failed: ${failure}`),
  ];
  return {
    result: run.value,
    error: errorOf(run, linesOf, limitMs),
    stdout: run.printed,
    warnings: warnings.filter((warning) => warning !== false),
  };
}

function errorOf({ state, causes, threads }: Ending, linesOf: LinesOf, limitMs: number): string | undefined {
  if (state === "returned") return undefined;
  if (state === "failed") {
    const traces = causes.map(({ text, frames: stack }) =>
      [text, ...linesOf(stack).map((line) => `    at line ${line}`)].join("\n"),
    );
    return traces.join("\nCaused by: ");
  }
  const timedOut = `The script timed out after ${limitMs} ms`;
  if (state === "not_begun")
    return `${timedOut} before it began, and will never run. If the UI thread is stuck, use run_on "background".`;
  if (threads.length === 0) return `${timedOut}. It was interrupted, and has stopped.`;
  const places = threads.map(({ name, frames: stack }) => {
    const [line] = linesOf(stack);
    return line ? `${name} at line ${line}` : name;
  });
  const why = "A JVM cannot kill a thread, so it runs until it ends by itself or the program is restarted.";
  return `${timedOut}, and is still running on ${places.join(" and ")}. ${why}`;
}
