import { delimiter } from "node:path";

const SYSTEM_FOLDER = /^(\/usr(\/local)?)?\/s?bin\/?$/;

/**
 * `leading` with the entries that only `other` has. Those that `other` puts before the system's folders stay before
 * them, so that a toolchain is not hidden by the system's older copy.
 */
export function mergePaths(leading = "", other = ""): string {
  const [leadingOwn, leadingRest] = splitAtSystem(leading);
  const known = new Set([...leadingOwn, ...leadingRest]);
  const [otherOwn, otherRest] = splitAtSystem(other);
  const added = otherOwn.filter((entry) => !known.has(entry));
  return [...new Set([...leadingOwn, ...added, ...leadingRest, ...otherRest])].join(delimiter);
}

function splitAtSystem(path: string): [before: string[], rest: string[]] {
  const entries = path.split(delimiter).filter(Boolean);
  const place = entries.findIndex((entry) => SYSTEM_FOLDER.test(entry));
  return place < 0 ? [entries, []] : [entries.slice(0, place), entries.slice(place)];
}
