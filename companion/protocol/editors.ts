/** Lines and columns count from 1. A path is absolute, and spelled as the window spells its folders. */

export interface Place {
  path: string;
  line: number;
  column: number;
}

export interface Page {
  limit: number;
  offset: number;
}

/** Each warning is a reason why the answer may be incomplete. */
export interface Findings {
  total: number;
  warnings: string[];
}

export interface TabReport {
  path: string;
  active: boolean;
  modified: boolean;
  project?: string;
}

export interface CaretReport extends Partial<Place> {
  selection?: string;
  selection_truncated?: true;
}

export type Severity = "error" | "warning" | "info";

export interface Problem extends Place {
  severity: Severity;
  message: string;
  source?: string;
  code?: string;
}

export interface ProblemQuery extends Page {
  file?: string;
  folder?: string;
  /** The least. */
  severity: Severity;
  refresh: boolean;
}

export interface OutlineSymbol {
  name: string;
  kind: string;
  line: number;
  column: number;
  end_line: number;
  children?: OutlineSymbol[];
}

export interface FoundSymbol extends Place {
  name: string;
  kind: string;
  container?: string;
}

export interface FoundPlace extends Place {
  text: string;
}

/** After this long, a window answers with a warning instead of waiting on for a language server. */
export const LANGUAGE_WAIT_MS = 45_000;

export interface EditorRequests {
  tabs(input: object): TabReport[];
  caret(input: { maxSelection: number }): CaretReport;
  open(input: { path: string; line?: number; column?: number }): void;
  languageStatus(input: object): { isLoading: boolean; warnings: string[] };
  problems(input: ProblemQuery): Findings & { problems: Problem[]; covers: string };
  structure(input: Page & { path: string }): Findings & { symbols: OutlineSymbol[] };
  symbols(input: Page & { query: string }): Findings & { symbols: FoundSymbol[] };
  usages(input: Page & Place): Findings & { locations: FoundPlace[] };
  definitions(input: Page & Place): Findings & { locations: FoundPlace[] };
  runCommand(input: { id: string; arguments: unknown[]; timeoutMs: number }): {
    result: unknown;
    result_truncated?: true;
  };
}

export interface EditorNotices {
  /** The tabs or the problems. */
  editorsChanged: object;
}
