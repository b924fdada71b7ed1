import { setFlagsFromString } from "node:v8";
import { compare } from "../comparison";
import { createPayload, type PayloadStyle } from "../payload";
import { bareTerminal } from "../peers/bare-terminal";
import { portholeTerminal } from "../peers/porthole";
import { ttyd } from "../peers/ttyd";
import { wetty } from "../peers/wetty";
import { flood, floodCommand } from "../viewing";
import type { Workload } from "../workload";

const CROWD = { viewers: 50, megabytes: 10, maxRounds: 5 };

export function throughput(style: PayloadStyle): Workload {
  return {
    name: `throughput-${style}`,
    title: `100 MB of ${style} text through a PTY to one viewer`,
    measure(bench) {
      const { command, expected } = floodCommand(createPayload(bench.scratch, style));
      return compare(bench, {
        peers: [portholeTerminal, ttyd, wetty, bareTerminal],
        args: [command],
        goals: { bare: 0.7 },
        unit: "MB/s",
        digits: 1,
        sample: (terminal) => flood(terminal, expected),
      });
    },
  };
}

export const fanOut: Workload = {
  name: "fan-out",
  title: `${CROWD.megabytes} MB through a PTY to each of ${CROWD.viewers} viewers`,
  measure(bench) {
    const { command, expected } = floodCommand(createPayload(bench.scratch, "plain", CROWD.megabytes));
    // So many buffers keep this client's collector marking without a pause, on a core that the servers need.
    setFlagsFromString("--no-incremental-marking");
    bench.own({ [Symbol.asyncDispose]: async () => setFlagsFromString("--incremental-marking") });
    return compare(bench, {
      peers: [portholeTerminal, ttyd],
      args: [command],
      goals: { ttyd: 8 },
      unit: "MB/s",
      digits: 1,
      // A round takes ttyd about ten seconds.
      rounds: Math.min(bench.runs, CROWD.maxRounds),
      sample: (terminal) => flood(terminal, expected, CROWD.viewers),
    });
  },
};
