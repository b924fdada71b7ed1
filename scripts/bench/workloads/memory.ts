import { setTimeout } from "node:timers/promises";
import { judge } from "../comparison";
import { startPorthole } from "../peers/porthole";
import { launchMany } from "../runs";
import { residentMegabytes } from "../system";
import type { Finding, Workload } from "../workload";

const IDLE_SECONDS = 10;
const RUNS = 500;
/** 20 KB in lines of 100 bytes: more than a terminal holds unparsed, and enough to fill its scrollback. */
const BUSY = "yes $(printf %099d 0) | head -200";
const KINDS = [
  { label: "on pipes", prints: "echo started", show_in_terminal: false },
  { label: "on PTYs", prints: "echo started", show_in_terminal: true },
  { label: "on PTYs, busy", prints: BUSY, show_in_terminal: true },
];

export const memory: Workload = {
  name: "memory",
  title: `Resident memory of the server and the runner, after ${IDLE_SECONDS} s of rest`,
  async measure(bench) {
    const findings: Finding[] = [];
    for (const { label: kind, prints, show_in_terminal } of KINDS) {
      const { server, pids } = await startPorthole(bench);
      const look = async (label: string, goal?: number): Promise<void> => {
        await setTimeout(IDLE_SECONDS * 1000);
        const [ofServer = NaN, ofRunner = NaN] = pids.map(residentMegabytes);
        const value = `${(ofServer + ofRunner).toFixed(0)} MB: ${ofServer.toFixed(0)} and ${ofRunner.toFixed(0)}`;
        findings.push({ label, value, ...judge(ofServer + ofRunner, goal, "at most", " MB") });
      };
      if (!show_in_terminal) await look("Idle");
      await launchMany(server, RUNS, `${prints}; exec sleep 3600`, { show_in_terminal });
      await look(`${RUNS} processes ${kind}`, prints === BUSY ? 450 : undefined);
      await server.cli(["shutdown"]);
    }
    return findings;
  },
};
