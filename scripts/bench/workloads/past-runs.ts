import { Agent } from "node:http";
import { join } from "node:path";
import Sqlite from "libsql";
import { Porthole } from "../../../tests/support/porthole";
import { judge } from "../comparison";
import { launchMany } from "../runs";
import { median, percentile } from "../statistics";
import { residentMegabytes } from "../system";
import { timeCall } from "../timed-call";
import type { Finding, Workload } from "../workload";

const SIZES = [10_000, 100_000];
const CALLS = 200;
const LISTS = {
  running: {},
  "the newest 100": { include_terminated: true },
  "failed, of which none": { only: "failed" },
  "a rare word": { include_terminated: true, query: "zebra" },
  "a rare pair of letters": { include_terminated: true, query: "zq" },
  "one of the oldest": { include_terminated: true, query: "part-1234 " },
  "a common word": { include_terminated: true, query: "test" },
};

export const pastRuns: Workload = {
  name: "past-runs",
  title: "list_processes among many past runs, with 10 running",
  async measure(bench) {
    const findings: Finding[] = [];
    for (const size of SIZES) {
      const server = await bench.own(new Porthole()).start();
      await server.run("true");
      await server.stop();
      copyFirstRun(server, size);
      await server.start();
      await launchMany(server, 10, "sleep 3600");

      const connection = new Agent({ keepAlive: true });
      for (const [name, input] of Object.entries(LISTS)) {
        const call = { path: "/api/tools/list_processes", token: server.token, input };
        const times: number[] = [];
        while (times.length < 1.25 * CALLS) times.push(await timeCall(server.url, connection, call));
        const warm = times.slice(-CALLS);
        const p95 = percentile(warm, 95);
        findings.push({
          label: `${size}: ${name}`,
          value: `${median(warm).toFixed(1)} ms, p95 ${p95.toFixed(1)}`,
          ...(size === SIZES.at(-1) && judge(p95, 50, "at most", " ms")),
        });
      }
      findings.push({
        label: `${size}: the server's memory`,
        value: `${residentMegabytes(server.server?.pid).toFixed(0)} MB`,
      });
      await server.cli(["shutdown"]);
    }
    return findings;
  },
};

/** Launching that many would take half an hour. */
function copyFirstRun(server: Porthole, count: number): void {
  const database = new Sqlite(join(server.home, "porthole.db"));
  const columns = database
    .prepare("SELECT name FROM pragma_table_info('Run') WHERE pk = 0")
    .pluck()
    .all()
    .map(String);
  const varied: Record<string, string> = {
    id: "lower(hex(randomblob(8)))",
    command: "'npm test -- --run part-' || n",
  };
  database.exec(`
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
    INSERT INTO Run (${columns.join()}) SELECT ${columns.map((name) => varied[name] ?? name).join()}
    FROM numbers, (SELECT * FROM Run LIMIT 1);
    PRAGMA wal_checkpoint(TRUNCATE)`);
  database.close();
}
