/** As much of a file or a directory as fits a number of tokens, with the totals and the call for the rest. */
import { estimateTokens } from "../../kernel/tokens";
import { countLines } from "../../output/pages";
import { linesOf } from "../agents/plugin";
import { startWithin } from "./shortened";

const NOTE_TOKENS = 70;
const SMALLEST_PAGE_TOKENS = 100;

interface FileRequest {
  path: string;
  line?: number;
  limit?: number;
  /** Where to begin in the first line, from 1. */
  column?: number;
}

export function filePage(
  text: string,
  { path, line = 1, limit, column = 1 }: FileRequest,
  tokens: number,
): string {
  const total = countLines(text);
  if (line > total) return `(The file has ${total} lines.)`;
  const wanted = linesOf(text, line, limit).slice(column - 1);
  const page = pageOf(wanted, path, tokens);
  const last = line + countLines(page) - 1;
  if (page === wanted)
    return limit === undefined || last >= total ? page : `${page}(Lines ${line} to ${last} of ${total}.)`;

  const isInsideLine = !page.endsWith("\n");
  const next = isInsideLine ? line : last + 1;
  const more = {
    path,
    line: next,
    limit: limit && limit - (next - line),
    column: isInsideLine ? column + page.length : undefined,
  };
  const shown = isInsideLine ? `\n(A part of line ${line}` : `(Lines ${line} to ${last}`;
  return `${page}${shown} of ${total}. For more, call read_file ${JSON.stringify(more)})`;
}

export function directoryPage(
  names: string[],
  { path, offset }: { path: string; offset: number },
  tokens: number,
): string {
  if (offset >= names.length) return `(The directory has ${names.length} entries.)`;
  const wanted = names.slice(offset).join("\n");
  const page = pageOf(wanted, path, tokens);
  if (page === wanted) return page;
  const more = { path, offset: offset + countLines(page) };
  return `${page}(Entries ${offset + 1} to ${more.offset} of ${names.length}. For more, call list_files ${JSON.stringify(more)})`;
}

/** Whole lines, unless the first is already too long. */
function pageOf(text: string, path: string, tokens: number): string {
  const start = startWithin(
    text,
    Math.max(SMALLEST_PAGE_TOKENS, tokens - NOTE_TOKENS - estimateTokens(path)),
  );
  return start === text ? text : start.slice(0, start.lastIndexOf("\n") + 1) || start;
}
