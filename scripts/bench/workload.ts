export interface Workload {
  /** Selects it on the command line. */
  name: string;
  title: string;
  /** Throws if a program does not do the work, for example by losing a byte. */
  measure(bench: Bench): Promise<Finding[]>;
}

/** What a workload is given. */
export interface Bench {
  /** How many samples to take of each figure. */
  runs: number;
  /** An empty directory, removed afterwards. */
  scratch: string;
  /** Has a resource released when the workload ends, fails or is interrupted. */
  own<Resource extends AsyncDisposable>(resource: Resource): Resource;
}

/** One line of the report. */
export interface Finding {
  label: string;
  value: string;
  target?: Verdict;
}

interface Verdict {
  text: string;
  outcome: "met" | "missed" | "not measured";
}

/** A peer that is not installed. The message says how to get it. */
export class MissingPeer extends Error {}

export const MB = 1_000_000;

export function target(text: string, met: boolean): Finding["target"] {
  return { text, outcome: met ? "met" : "missed" };
}
