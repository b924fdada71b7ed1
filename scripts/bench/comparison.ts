import { interleave, median, summarise } from "./statistics";
import { cpuSecondsOf } from "./system";
import { type Bench, type Finding, MissingPeer } from "./workload";

export interface Contender {
  /** With its version, after a space. */
  name: string;
  /** Its own processes, and not the commands that it runs. */
  pids: (number | undefined)[];
}

export interface Peer<Started extends Contender, Arguments extends unknown[] = []> {
  name: string;
  /** Throws `MissingPeer` if the program cannot be had. */
  start(bench: Bench, ...args: Arguments): Promise<Started>;
}

export interface Comparison<Started extends Contender, Arguments extends unknown[]> {
  /** Porthole first. */
  peers: Peer<Started, Arguments>[];
  args: Arguments;
  /** By a peer's name, the bound on Porthole's figure divided by that peer's. */
  goals?: Record<string, number>;
  /** The bound on Porthole's own figure. */
  ownGoal?: number;
  /** A rate is better when higher, and a time when lower. */
  unit: "MB/s" | "ms";
  digits: number;
  rounds?: number;
  sample(contender: Started): Promise<number>;
}

/** Measures Porthole and its peers in turns. A ratio is the median of each round's own. */
export async function compare<Started extends Contender, Arguments extends unknown[]>(
  bench: Bench,
  comparison: Comparison<Started, Arguments>,
): Promise<Finding[]> {
  const { peers, args, goals = {}, ownGoal, unit, digits, rounds = bench.runs } = comparison;
  const entries: { contender: Started; goal?: number; cpuSeconds: number[] }[] = [];
  const missing: Finding[] = [];
  for (const peer of peers) {
    try {
      entries.push({ contender: await peer.start(bench, ...args), goal: goals[peer.name], cpuSeconds: [] });
    } catch (error) {
      if (!(error instanceof MissingPeer)) throw error;
      missing.push({
        label: peer.name,
        value: "missing",
        target: { text: error.message, outcome: "not measured" },
      });
    }
  }

  const results = await interleave(entries, rounds, async ({ contender, cpuSeconds }) => {
    const before = cpuSecondsOf(contender.pids);
    const sample = await comparison.sample(contender);
    cpuSeconds.push(cpuSecondsOf(contender.pids) - before);
    return sample;
  });
  const bound = unit === "ms" ? "at most" : "at least";
  const figures = results.map(({ contender: { contender, cpuSeconds }, samples }, place) => ({
    label: contender.name,
    // The first round only warms up.
    value: `${summarise(samples, unit, digits)}, ${median(cpuSeconds.slice(1)).toFixed(2)} CPU s`,
    ...(place === 0 && judge(median(samples), ownGoal, bound, ` ${unit}`)),
  }));
  const ours = results[0]?.samples ?? [];
  const ratios = results.slice(1).map(({ contender: { contender, goal }, samples }) => {
    const each = samples.map((theirs, round) => (ours[round] ?? NaN) / theirs);
    return {
      label: `Porthole to ${contender.name}`,
      value: summarise(each, "x", 2),
      ...judge(median(each), goal, bound, "x"),
    };
  });
  return [...figures, ...ratios, ...missing];
}

export function judge(
  figure: number,
  limit: number | undefined,
  bound: "at most" | "at least",
  unit: string,
): Pick<Finding, "target"> {
  if (limit === undefined) return {};
  const isMet = bound === "at most" ? figure <= limit : figure >= limit;
  return { target: { text: `${bound} ${limit}${unit}`, outcome: isMet ? "met" : "missed" } };
}
