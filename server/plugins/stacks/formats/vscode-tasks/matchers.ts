import { CannotRun } from "./cannot-run";
import type { TasksFile } from "./read-file";
import type { Matcher } from "./schema";

/** What the watching matchers that come with VS Code take as the end of a build. */
const BUILT_IN = {
  "$tsc-watch": String.raw`(Compilation complete\.|Found \d+ errors?\.) Watching for file changes\.`,
  "$tsgo-watch": "^build finished in ",
};

/** By the name of each matcher that has one. */
export type EndPatterns = Map<string, string | undefined>;

export function endPatternsOf({ declares }: TasksFile): EndPatterns {
  const patterns: EndPatterns = new Map(Object.entries(BUILT_IN));
  for (const matcher of declares) patterns.set(`$${matcher.name}`, endPatternOf(matcher, patterns));
  return patterns;
}

/** The output by which a background task says that it is ready. */
export function readyPatternOf(matchers: Matcher[], named: EndPatterns): string | undefined {
  const pattern = matchers.map((matcher) => endPatternOf(matcher, named)).find(Boolean);
  try {
    RegExp(pattern ?? "");
  } catch {
    throw new CannotRun("Its endsPattern is not a regular expression.");
  }
  return pattern;
}

function endPatternOf(matcher: Matcher, named: EndPatterns): string | undefined {
  if (typeof matcher === "string") return named.get(matcher);
  const { background, watching, watchedTaskEndsRegExp, base = "" } = matcher;
  return watchedTaskEndsRegExp ?? (background ?? watching)?.endsPattern ?? named.get(base);
}
