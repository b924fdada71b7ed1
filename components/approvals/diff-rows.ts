import { structuredPatch, type StructuredPatchHunk } from "diff";

const CONTEXT_LINES = 3;
/** Finding the smallest difference can take quadratic time, on the page's only thread. */
const MAX_COMPARE_MS = 200;
const KINDS = { "+": "added", "-": "removed", " ": "same" } as const;

type Hunk = Pick<StructuredPatchHunk, "oldStart" | "newStart" | "lines">;

export interface DiffRow {
  kind: "added" | "removed" | "same" | "note";
  text: string;
  /** In the old text for a removed line, and otherwise in the new. */
  line?: number;
}

/** A unified diff. Texts too unlike to compare quickly are given as one removed whole and one added. */
export function diffRows(oldText: string, newText: string): DiffRow[] {
  const options = { context: CONTEXT_LINES, timeout: MAX_COMPARE_MS };
  const patch =
    oldText && newText && structuredPatch("", "", oldText, newText, undefined, undefined, options);
  if (!patch) return [...wholeText(oldText, "removed"), ...wholeText(newText, "added")];

  return hunkRows(patch.hunks);
}

/** From one file's unified diff, which may be cut short, or have a sentence in place of its hunks. */
export function patchRows(patch: string): DiffRow[] {
  const hunks: Hunk[] = [];
  const [above, below]: [DiffRow[], DiffRow[]] = [[], []];
  for (const line of patch.split("\n").filter(Boolean)) {
    const [, oldStart, newStart] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
    const hunk = hunks.at(-1);
    if (oldStart) hunks.push({ oldStart: Number(oldStart), newStart: Number(newStart), lines: [] });
    else if (hunk && /^[-+ \\]/.test(line)) hunk.lines.push(line);
    else if (!/^(---|\+\+\+) /.test(line)) (hunk ? below : above).push({ kind: "note", text: line });
  }
  return [...above, ...hunkRows(hunks), ...below];
}

function hunkRows(hunks: Hunk[]): DiffRow[] {
  return hunks.flatMap(({ oldStart, newStart, lines }, index) => {
    const rows: DiffRow[] = index > 0 ? [{ kind: "note", text: "⋯" }] : [];
    let [oldLine, newLine] = [oldStart, newStart];
    for (const line of lines) {
      const kind = KINDS[line[0] as keyof typeof KINDS] as DiffRow["kind"] | undefined;
      if (kind) rows.push({ kind, text: line.slice(1), line: kind === "removed" ? oldLine : newLine });
      else rows.push({ kind: "note", text: "No newline at the end of the file" });
      if (kind === "same" || kind === "removed") oldLine += 1;
      if (kind === "same" || kind === "added") newLine += 1;
    }
    return rows;
  });
}

function wholeText(text: string, kind: "added" | "removed"): DiffRow[] {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  return lines.map((line, index) => ({ kind, text: line, line: index + 1 }));
}
