import { setTimeout } from "node:timers/promises";
import { judge } from "../comparison";
import { startPorthole } from "../peers/porthole";
import { launchMany } from "../runs";
import { residentMegabytes } from "../system";
import type { Finding, Workload } from "../workload";

const IDLE_SECONDS = 10;
const RUNS = 500;
const printing = (kilobytes: number): string => `yes $(printf %099d 0) | head -${10 * kilobytes}`;
const KINDS = [
  { label: "on pipes", prints: "echo started", show_in_terminal: false },
  { label: "on PTYs", prints: "echo started", show_in_terminal: true },
  { label: "on PTYs, 20 KB", prints: printing(20), show_in_terminal: true, goal: 450 },
  // More than the runner holds unparsed, so each has a screen with a full scrollback.
  { label: "on PTYs, 80 KB", prints: printing(80), show_in_terminal: true, goal: 450 },
];

export const memory: Workload = {
  name: "memory",
  title: `Resident memory of the server and the runner, after ${IDLE_SECONDS} s of rest`,
  async measure(bench) {
    const findings: Finding[] = [];
    for (const { label: kind, prints, show_in_terminal, goal: limit } of KINDS) {
      const { server, pids } = await startPorthole(bench);
      const look = async (label: string, goal?: number): Promise<void> => {
        await setTimeout(IDLE_SECONDS * 1000);
        const [ofServer = NaN, ofRunner = NaN] = pids.map(residentMegabytes);
        const value = `${(ofServer + ofRunner).toFixed(0)} MB: ${ofServer.toFixed(0)} and ${ofRunner.toFixed(0)}`;
        findings.push({ label, value, ...judge(ofServer + ofRunner, goal, "at most", " MB") });
      };
      if (!show_in_terminal) await look("Idle");
      await launchMany(server, RUNS, `${prints}; exec sleep 3600`, { show_in_terminal });
      await look(`${RUNS} processes ${kind}`, limit);
      await server.cli(["shutdown"]);
    }
    return findings;
  },
};
