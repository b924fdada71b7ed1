/** Finds the places in files that compilers, test runners and stack traces print. */

export interface Place {
  path: string;
  /** What it would be if the words before it were a part of it, the longest first. Only the box can tell. */
  longerPaths: string[];
  line: number;
  column?: number;
  /** Where it stands in the text. */
  from: number;
  to: number;
}

const MAX_PATH_LENGTH = 1024;
const MAX_LONGER_PATHS = 8;
/** `:12`, `:12:5`, TypeScript's `(12,5)`, and the end of Python's `File "a.py", line 12`. */
const POSITION = /:(\d{1,7})(?::(\d{1,7}))?(?![\w-]|\.\d)|\((\d{1,7}), ?(\d{1,7})\)|", line (\d{1,7})/g;
const ENDS_A_PATH = /[\s:"'`<>|*?,;={}│]/;
const ENDS_A_PATH_WITH_SPACES = /[\t\n:"`<>|*?;={}│]/;
const PAIRS: Record<string, string> = { "(": ")", "[": "]" };
/** The frame of a Node stack trace, whose absolute path may have spaces in it. */
const FRAME = /^\s*at (?:async )?(?:[^()/]*\()?(\/[^:]+)$/;
const FILE_NAME = /\.[a-z][\w+]{0,11}$|(^|\/)[A-Z][a-z]+file$|^(\.{0,2}|~)\/[^/]/i;
const HOST_NAME = /^[^/]*(@|\.(com|org|net|io|dev|local|localhost|internal|test)$)/;

export function placesIn(text: string): Place[] {
  const places: Place[] = [];
  for (const match of text.matchAll(POSITION)) {
    const { index } = match;
    const [position, afterColon, afterSecondColon, inBrackets, afterComma, ofPython] = match;
    const earliest = Math.max(places.at(-1)?.to ?? 0, index - MAX_PATH_LENGTH);
    const before = text.slice(earliest, index);
    const written = ofPython ? /"([^"]+)$/.exec(before)?.[1] : pathAtEndOf(before);
    const path = written && pathOf(written);
    const line = Number(afterColon ?? inBrackets ?? ofPython);
    const column = Number(afterSecondColon ?? afterComma) || undefined;
    if (!path || line === 0 || !FILE_NAME.test(path) || (!column && HOST_NAME.test(path))) continue;
    const longerPaths = path === written ? longerPathsOf(path, before) : [];
    places.push({
      path,
      longerPaths,
      line,
      column,
      from: index - written.length,
      to: index + position.length,
    });
  }
  return places;
}

/** Brackets belong to a path only in pairs, as in `app/(shop)/[id]/page.tsx`. */
function pathAtEndOf(text: string): string {
  const closing: string[] = [];
  let start = text.length;
  for (; start > 0; start--) {
    const letter = text.charAt(start - 1);
    if (ENDS_A_PATH.test(letter) || (letter in PAIRS && closing.pop() !== PAIRS[letter])) break;
    if (letter === ")" || letter === "]") closing.push(letter);
  }
  if (text.endsWith("file:", start)) return text.slice(start - "file:".length);
  return FRAME.exec(text)?.[1] ?? text.slice(start);
}

function longerPathsOf(path: string, before: string): string[] {
  const words = before.slice(0, -path.length).split(ENDS_A_PATH_WITH_SPACES).at(-1) ?? "";
  if (!words.endsWith(" ") || /^[/~]/.test(path)) return [];
  const starts = Array.from(words.matchAll(/(?<=^|[ ([])[^ ]/g), ({ index }) => index);
  return starts.slice(-MAX_LONGER_PATHS).map((start) => words.slice(start) + path);
}

/** Undefined for the rest of a URL that is not a file's. */
function pathOf(written: string): string | undefined {
  if (!written.startsWith("file:///")) return written.startsWith("//") ? undefined : written;
  try {
    return decodeURIComponent(written.slice("file://".length));
  } catch {
    return undefined;
  }
}
