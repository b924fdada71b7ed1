import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Porthole } from "../../../tests/support/porthole";
import { Receiver } from "../../../tests/support/receiver";
import { interleave, summarise } from "../statistics";
import { type Bench, target, type Workload } from "../workload";

const MAX_DELAY_MS = 1000;
// bash reads the clock itself, as the last thing that it does.
const CRASH = `exec bash -c 'sleep 0.2; echo $EPOCHREALTIME > crashed; exit 1'`;
const CASES = ["One webhook", "Behind a webhook that hangs"];

export const crashAlert: Workload = {
  name: "crash-alert",
  title: "From a run's crash until its webhook has the alert",
  async measure(bench) {
    const results = await interleave(CASES, bench.runs, (label) => timeAlert(bench, label !== CASES[0]));
    return results.map(({ contender, samples }) => ({
      label: contender,
      value: summarise(samples, "ms", 0),
      target: target(`each within ${MAX_DELAY_MS} ms`, Math.max(...samples) <= MAX_DELAY_MS),
    }));
  },
};

/** Each sample is a new server's first alert, which is the slowest, and which no flood can hold back. */
async function timeAlert(bench: Bench, withHanging: boolean): Promise<number> {
  await using receiver = await new Receiver().start();
  await using hanging = await new Receiver().start();
  hanging.status = "hang";
  const webhooks = (withHanging ? [hanging, receiver] : [receiver]).map(({ url }) => ({
    url,
    events: ["crash"],
  }));
  const porthole = await bench
    .own(new Porthole({ config: JSON.stringify({ alerts: { webhooks } }) }))
    .start();
  await porthole.launch(CRASH);
  const { time } = await receiver.until(() => receiver.requests[0]);
  const crashed = Number.parseFloat(
    readFileSync(join(porthole.project, "crashed"), "utf8").replace(",", "."),
  );
  if (Number.isNaN(crashed)) throw new Error("This needs bash 5 or later, for EPOCHREALTIME.");
  await porthole.stop();
  return time - crashed * 1000;
}
