import type { Diagnostic, Uri } from "vscode";
import type { Problem, ProblemQuery, Severity } from "../../protocol/editors";
import { byPlace, placeOf } from "./places";

/** In the order of the editor's own numbers. Its fourth, the hint, is not in its Problems panel either. */
const SEVERITIES: Severity[] = ["error", "warning", "info"];
const MAX_MESSAGE_LENGTH = 4000;

/** One file's problems. There may be a hundred thousand in all, so they are counted without being copied. */
export interface FileProblems {
  path: string;
  count(severity: Severity): number;
  list(): Problem[];
}

export function problemsOf(uri: Uri, diagnostics: Diagnostic[]): Problem[] {
  return diagnostics.flatMap(({ range, severity: rank, message, source, code }) => {
    const severity = SEVERITIES[rank];
    const name = typeof code === "object" ? code?.value : code;
    return severity
      ? { ...placeOf(uri, range.start), severity, message, source, code: name?.toString() }
      : [];
  });
}

export function reported(path: string, uri: Uri, diagnostics: Diagnostic[]): FileProblems {
  return {
    path,
    count: (severity) => diagnostics.filter((one) => SEVERITIES[one.severity] === severity).length,
    list: () => problemsOf(uri, diagnostics),
  };
}

export function found(path: string, problems: Problem[]): FileProblems {
  return {
    path,
    count: (severity) => problems.filter((one) => one.severity === severity).length,
    list: () => problems,
  };
}

/** The most severe first, and then by place. */
export function pageOfProblems(files: FileProblems[], { severity: least, limit, offset }: ProblemQuery) {
  const problems: Problem[] = [];
  let total = 0;
  files.sort((a, b) => (a.path < b.path ? -1 : 1));
  for (const severity of SEVERITIES.slice(0, SEVERITIES.indexOf(least) + 1)) {
    for (const file of files) {
      const skipped = Math.max(0, offset - total);
      const count = file.count(severity);
      total += count;
      if (skipped >= count || problems.length >= limit) continue;
      const own = file
        .list()
        .filter((one) => one.severity === severity)
        .sort(byPlace);
      for (const one of own.slice(skipped, skipped + limit - problems.length))
        problems.push({ ...one, message: one.message.slice(0, MAX_MESSAGE_LENGTH) });
    }
  }
  return { problems, total };
}
