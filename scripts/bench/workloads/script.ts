import { startJava } from "../../../tests/support/java";
import { decideNext, KOTLIN_TOOL, withKotlin } from "../../../tests/support/kotlin";
import { Porthole } from "../../../tests/support/porthole";
import { median, summarise } from "../statistics";
import { target, type Workload } from "../workload";

const CALLS_A_RUN = 10;

export const script: Workload = {
  name: "script",
  title: "A script's 1 + 1 over HTTP, one call straight after another",
  async measure(bench) {
    const porthole = await bench.own(new Porthole({ config: "exec: { enabled: true }" })).start();
    return timeSums(porthole, { tool: "exec_execute_script", runs: bench.runs, targetMs: 50 });
  },
};

export const kotlin: Workload = {
  name: "kotlin",
  title: "Kotlin's 1 + 1 in an attached JVM, compiled anew at each call",
  async measure(bench) {
    const porthole = await bench.own(new Porthole(withKotlin())).start();
    const { pid } = bench.own(await startJava("Patient"));
    const { ide_id } = (await porthole.call("ide_attach", { pid })) as { ide_id: string };
    return timeSums(porthole, { tool: KOTLIN_TOOL, input: { ide_id }, runs: bench.runs, targetMs: 1000 });
  },
};

interface Trial {
  tool: string;
  input?: object;
  runs: number;
  targetMs: number;
}

async function timeSums(porthole: Porthole, { tool, input, runs, targetMs }: Trial) {
  const time = async (): Promise<number> => {
    const start = performance.now();
    const { result } = (await porthole.call(tool, { ...input, code: "1 + 1" })) as { result: unknown };
    if (result !== 2) throw new Error("The script gave a wrong result.");
    return performance.now() - start;
  };

  const first = time();
  await decideNext(porthole, "allow_always");
  const approvedAt = performance.now();
  await first;
  const cold = performance.now() - approvedAt;

  const times: number[] = [];
  while (times.length < runs * CALLS_A_RUN) times.push(await time());
  return [
    { label: "The first, from its approval", value: `${cold.toFixed(0)} ms` },
    {
      label: "Warm",
      value: summarise(times, "ms", 1),
      target: target(`under ${targetMs} ms`, median(times) < targetMs),
    },
  ];
}
