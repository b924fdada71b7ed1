import { access, constants } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { z } from "zod";
import type { Can } from "../../kernel/caller";
import { defineTool } from "../../kernel/tool";
import type { Home } from "../../store/home";
import { CLI_PATH, EXAMPLE_STACK, VERSION } from "../../store/installation";
import { namedProcess, processId } from "../processes/plugin";
import { Disclosure } from "./disclosure";
import { MAX_SAMPLES, thin } from "./history";
import type { Monitor } from "./monitor";
import { figuresOf } from "./run-recorder";
import { hostMetrics, hostSample, ofRun, processUsage, runMetrics } from "./schemas";
import type { Measured } from "./snapshot";

const byMemory = (a: Measured, b: Measured): number => b.process.residentBytes - a.process.residentBytes;
const byCpu = (a: Measured, b: Measured): number => b.spentMs - a.spentMs || byMemory(a, b);

const maxProcesses = z.int().min(0).max(100).default(10);

/** It keeps its data beside its file, which an install that belongs to root does not allow. */
const runnableExample = (): Promise<string | undefined> =>
  access(dirname(EXAMPLE_STACK), constants.W_OK).then(
    () => EXAMPLE_STACK,
    () => undefined,
  );

export const monitorTools = ({ host, observer, recorder, processes }: Monitor, can: Can, home: Home) => ({
  get_process_metrics: defineTool({
    name: "get_process_metrics",
    description:
      "Get the CPU, memory, children and ports of a run's whole tree. An ended run keeps its samples and peaks.",
    toolset: "process",
    effect: "read",
    role: "viewer",
    compressible: true,
    input: z.strictObject({
      process_id: processId,
      max_samples: z.int().min(0).max(MAX_SAMPLES).default(20),
      last_seconds: z.number().positive().optional().describe("Without it, samples span the whole run."),
      max_processes: maxProcesses,
    }),
    output: runMetrics,
    resources: namedProcess,
    async run({ process_id, max_samples, last_seconds = Infinity, max_processes }, { caller }) {
      const run = await processes.get(process_id);
      const isAlive = (): boolean => processes.alive().includes(run);
      const snapshot = isAlive() ? await observer.look() : undefined;
      const tree = isAlive() ? snapshot?.trees.get(run) : undefined;
      if (snapshot && tree) recorder.glimpse(run, tree, snapshot.time);

      const history = await recorder.historyOf(run.id);
      const since = (history.samples.at(-1)?.time ?? 0) - last_seconds * 1000;
      const disclosure = new Disclosure(can, caller);
      const largest = tree?.members.toSorted(byMemory).slice(0, max_processes);
      return {
        ...figuresOf(history, tree),
        processes: largest?.map((member) => disclosure.usage(member, tree?.durationMs ?? 0)) ?? [],
        samples: thin(
          history.samples.filter(({ time }) => time >= since),
          max_samples,
        ),
      };
    },
  }),

  host_get_info: defineTool({
    name: "host_get_info",
    description: "Describe this box and the Porthole that runs on it.",
    toolset: "host",
    effect: "read",
    role: "viewer",
    input: z.strictObject({}),
    output: z.object({
      name: z.string(),
      version: z.string(),
      shell: z.string().describe("The login shell of the server's account."),
      mcp_command: z.array(z.string()).describe("The program and arguments that serve MCP over stdio."),
      example_stack: z.string().optional().describe("The file of the example stack, if it can run in place."),
    }),
    run: async () => ({
      name: hostname(),
      version: VERSION,
      shell: process.env.SHELL || "sh",
      mcp_command: [process.execPath, CLI_PATH, "mcp", "--home", home.root],
      example_stack: await runnableExample(),
    }),
  }),

  host_get_metrics: defineTool({
    name: "host_get_metrics",
    description:
      "Get the box's CPU, load, memory, disks and network, and its top processes, whoever started them.",
    toolset: "host",
    effect: "read",
    role: "viewer",
    compressible: true,
    input: z.strictObject({
      max_processes: maxProcesses,
      sort_by: z.enum(["cpu", "memory"]).default("cpu"),
      include_samples: z.boolean().default(false).describe("Add the last ten minutes."),
    }),
    output: hostMetrics.extend({
      top_processes: z
        .array(processUsage.extend(ofRun.shape))
        .describe("Here a cpu_percent of 100 is one core. Only operators get command."),
      samples: z.array(hostSample),
    }),
    async run({ max_processes, sort_by, include_samples }, { caller }) {
      const snapshot = max_processes > 0 ? await observer.recent() : undefined;
      const disclosure = new Disclosure(can, caller);
      const top = [...(snapshot?.processes.values() ?? [])].toSorted(sort_by === "cpu" ? byCpu : byMemory);
      return {
        ...host.latest,
        top_processes: top.slice(0, max_processes).map((measured) => ({
          ...disclosure.usage(measured, snapshot?.durationMs ?? 0),
          ...disclosure.run(measured.process),
        })),
        samples: include_samples ? host.samples : [],
      };
    },
  }),

  host_list_ports: defineTool({
    name: "host_list_ports",
    description: "List the box's listening TCP ports, each with the process and the run that hold it.",
    toolset: "host",
    effect: "read",
    role: "viewer",
    input: z.strictObject({}),
    output: z.object({
      ports: z.array(
        z.object({
          port: z.int(),
          address: z.string(),
          pid: z.int().optional().describe("Absent if the holder is hidden, as another user's process is."),
          name: z.string().optional(),
          command: z.string().optional().describe("Only operators get it."),
          ...ofRun.shape,
        }),
      ),
    }),
    async run(_input, { caller }) {
      const { ports } = await observer.look();
      const disclosure = new Disclosure(can, caller);
      return {
        ports: ports
          .toSorted((a, b) => a.port - b.port || a.address.localeCompare(b.address))
          .map(({ port, address, holder }) => ({
            port,
            address,
            ...(holder && { ...disclosure.identity(holder), ...disclosure.run(holder) }),
          })),
      };
    },
  }),
});
