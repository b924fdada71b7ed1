import { styleText } from "node:util";
import { withTypedFlags } from "./advice";

const SLOW_MS = 1500;
const SHORT_ID_LENGTH = 8;

export type Tone = Extract<Parameters<typeof styleText>[0], string>;
export type Cell = string | { text: string; tone?: Tone };

/** Node's own check honours NO_COLOR, FORCE_COLOR and TERM. */
export function coloured(text: string, tone: Tone | undefined): string {
  return tone && process.stdout.isTTY && process.stdout.hasColors() ? styleText(tone, text) : text;
}

/** Says on a terminal why `work` takes so long, if it does. */
export function withNotice<Result>(work: Promise<Result>, notice: string): Promise<Result> {
  const timer = setTimeout(() => process.stderr.isTTY && console.error(withTypedFlags(notice)), SLOW_MS);
  return work.finally(() => clearTimeout(timer));
}

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, undefined, 2));
}

/** Other people's text must not reach the terminal as escape codes. */
export function asPlainText(text: string): string {
  return text.replaceAll(/\p{Cc}+/gu, " ");
}

/** The last column is cut to fit a terminal. */
export function printTable(table: Cell[][]): void {
  const rows = table.map((row) =>
    row
      .map((cell) => (typeof cell === "string" ? { text: cell } : cell))
      .map((cell) => ({ ...cell, text: asPlainText(cell.text) })),
  );
  const widthOf = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.text.length ?? 0)) + 2;
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column)).slice(0, -1);
  const room = Math.max(
    10,
    (process.stdout.columns || Infinity) - widths.reduce((sum, width) => sum + width, 0),
  );
  const fit = (text: string, width: number | undefined): string => {
    if (width !== undefined) return text.padEnd(width);
    return text.length > room ? `${text.slice(0, room - 1)}…` : text;
  };
  for (const row of rows)
    console.log(row.map(({ text, tone }, column) => coloured(fit(text, widths[column]), tone)).join(""));
}
