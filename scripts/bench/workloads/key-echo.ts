import { setTimeout } from "node:timers/promises";
import { compare } from "../comparison";
import { createPayload } from "../payload";
import { portholeTerminal } from "../peers/porthole";
import { ttyd } from "../peers/ttyd";
import type { WebTerminal } from "../peers/web-terminal";
import { wetty } from "../peers/wetty";
import { median } from "../statistics";
import { PROMPT, Reception } from "../viewing";
import { MB, type Workload } from "../workload";

const KEYS_A_ROUND = 80;
/** Faster than anyone types. */
const KEY_PAUSE_MS = 15;

export const keyEcho: Workload = {
  name: "key-echo",
  title: "The median time for a key's echo, while another process floods its viewer",
  measure(bench) {
    const { command: print } = createPayload(bench.scratch, "plain", 10);
    const typed = `stty echo -icanon; printf ${PROMPT}; exec cat >/dev/null`;
    const command = `stty -echo; printf ${PROMPT}; read -r role; while [ "$role" = flood ]; do ${print}; done; ${typed}`;
    return compare(bench, {
      peers: [portholeTerminal, ttyd, wetty],
      args: [command],
      ownGoal: 5,
      unit: "ms",
      digits: 2,
      sample: timeEchoes,
    });
  },
};

async function timeEchoes(terminal: WebTerminal): Promise<number> {
  const [typist, watcher] = [new Reception(), new Reception()];
  const [typing, flooding] = [await terminal.open(typist.take), await terminal.open(watcher.take)];
  await Promise.all([typist.until(PROMPT.length), watcher.until(PROMPT.length)]);
  typing.type("type\n");
  flooding.type("flood\n");
  await Promise.all([typist.until(2 * PROMPT.length), watcher.until(MB)]);

  const [times, floodedBefore] = [[] as number[], watcher.count];
  while (times.length < KEYS_A_ROUND) {
    await setTimeout(KEY_PAUSE_MS);
    const [start, echoed] = [performance.now(), typist.count + 1];
    typing.type("x");
    await typist.until(echoed);
    times.push(performance.now() - start);
  }
  const flooded = watcher.count - floodedBefore;
  await Promise.all([typing.close(), flooding.close()]);
  if (flooded < MB) throw new Error(`${terminal.name}'s flood stood still.`);
  return median(times);
}
