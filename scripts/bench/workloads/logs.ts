import { exec } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { quote } from "shlex";
import { Porthole } from "../../../tests/support/porthole";
import { condaProgram } from "../peers/programs";
import { interleave, median, percentile, summarise } from "../statistics";
import { type Bench, type Finding, MB, target, type Workload } from "../workload";

const COPIES_OF_100_MB = 10;
const MIN_RATIO = 5;
const MAX_PAGE_MS = 200;
const MIN_CAPTURE_SHARE = 0.9;
const ERROR = '{"level":50,"time":1700000000000,"pid":7,"hostname":"box","msg":"connection refused"}\n';

export const logs: Workload = {
  name: "logs",
  title: "Filtering 1 GB of JSON records by level, against jq on the same files",
  async measure(bench) {
    const jq = condaProgram("jq");
    const porthole = await bench.own(new Porthole({ config: "retention: {run_mb: 2000}" })).start();
    const file = quote(writeRecords(bench));
    const { process_id } = (await porthole.run(
      `for _ in $(seq ${COPIES_OF_100_MB}); do cat ${file}; done`,
    )) as {
      process_id: string;
    };

    // Answers are remembered, so each call asks for another number of records.
    let calls = 0;
    const query = async (filter: object): Promise<number> => {
      const answer = await porthole.call("log_query", { process_id, limit: 200 + (calls += 1), ...filter });
      return (answer as { records: unknown[] }).records.length;
    };
    const filters = {
      ours: () => query({ level: "error" }),
      jq: async () => {
        const command = `cat output/${process_id}/*.log | ${quote(jq)} -c 'select(.level >= 50)'`;
        return (await promisify(exec)(command, { cwd: porthole.home })).stdout.trim().split("\n").length;
      },
    };
    const pages = [];
    for (let round = 0; round < bench.runs; round += 1)
      pages.push(await timeOf(() => query({ level: "info" })));
    const [ours = [], theirs = []] = (await interleave(Object.values(filters), bench.runs, timeOfFilter)).map(
      ({ samples }) => samples,
    );
    const ratios = ours.map((time, round) => (theirs[round] ?? NaN) / time);

    return [
      {
        label: "all of it",
        value: `${median(ours).toFixed(0)} ms, ${summarise(ratios, "x as fast as jq", 1)}`,
        target: target(`at least ${MIN_RATIO} x`, median(ratios) >= MIN_RATIO),
      },
      {
        label: "the newest page",
        value: `${summarise(pages, "ms", 0)}; the first also starts the thread`,
        target: target(`under ${MAX_PAGE_MS} ms`, Math.max(...pages) < MAX_PAGE_MS),
      },
      await otherCallsDuring(filters.ours(), porthole),
      await captureWhileFollowed(bench, porthole, file),
    ];
  },
};

/** As pino writes an API's requests, with one error at the end. */
function writeRecords({ scratch }: Bench): string {
  const lines: string[] = [];
  for (let bytes = 0, id = 0; bytes < 100 * MB; id += 1) {
    const req = { id: `req-${id}`, method: "GET", url: `/api/orders/${(id * 7919) % 100_000}` };
    const record = { level: 30, time: 1_700_000_000_000 + id, pid: 7, hostname: "box", req };
    const line = `${JSON.stringify({ ...record, status: 200, error: null, took: id % 97, msg: "request completed" })}\n`;
    lines.push(line);
    bytes += line.length;
  }
  const file = join(scratch, "records");
  writeFileSync(file, lines.join("") + ERROR);
  return file;
}

async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function timeOfFilter(countErrors: () => Promise<number>): Promise<number> {
  return timeOf(async () => {
    const count = await countErrors();
    if (count !== COPIES_OF_100_MB)
      throw new Error(`A filter found ${count} errors, not ${COPIES_OF_100_MB}.`);
  });
}

async function otherCallsDuring(scan: Promise<unknown>, porthole: Porthole): Promise<Finding> {
  const times: number[] = [];
  const ended = scan.then(() => true);
  do times.push(await timeOf(() => porthole.call("whoami")));
  while (!(await Promise.race([ended, setTimeout(10, false)])));
  return { label: "another call meanwhile", value: `p99 ${percentile(times, 99).toFixed(1)} ms` };
}

/** Records are read only on request, so capture can lose only to a view that is open. This asks as the Logs view does. */
async function captureWhileFollowed(bench: Bench, porthole: Porthole, file: string): Promise<Finding> {
  const capture = async (isFollowed: boolean): Promise<number> => {
    const process_id = await porthole.launch(
      `read _; for _ in $(seq ${COPIES_OF_100_MB}); do cat ${file}; done`,
    );
    let isOver = false;
    const follow = async (): Promise<void> => {
      while (isFollowed && !isOver) {
        const took = await timeOf(() => porthole.call("log_count", { process_id }));
        await porthole.call("log_query", { process_id, limit: 200 });
        await Promise.race([setTimeout(Math.max(600, 5 * took), undefined, { ref: false }), ended]);
      }
    };
    const start = performance.now();
    await porthole.call("write_process_input", { process_id, input_data: "\n" });
    const ended = porthole.call("wait_for_process", { process_id }).then(() => {
      isOver = true;
      return performance.now() - start;
    });
    const [time] = await Promise.all([ended, follow()]);
    await porthole.call("remove_process", { process_id });
    return time;
  };
  const [alone = [], followed = []] = (await interleave([false, true], bench.runs, capture)).map(
    ({ samples }) => samples,
  );
  const shares = alone.map((time, round) => time / (followed[round] ?? NaN));
  return {
    label: "capture, with its records followed",
    value: summarise(shares, "x its rate alone", 2),
    target: target(`at least ${MIN_CAPTURE_SHARE} x`, median(shares) >= MIN_CAPTURE_SHARE),
  };
}
