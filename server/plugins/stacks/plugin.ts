import type { Can } from "../../kernel/caller";
import type { Plugin } from "../../kernel/plugin";
import { socketRoutesPoint } from "../../kernel/points";
import { VERSION } from "../../store/installation";
import { type Processes, processesPlugin, runManagersPoint } from "../processes/plugin";
import type { Services } from "../services";
import { stackFormatsPoint } from "./definition";
import { processComposeFormat } from "./formats/process-compose/format";
import { procfileFormat } from "./formats/procfile";
import { vscodeTasksFormat } from "./formats/vscode-tasks/format";
import { stackLogRoute } from "./log/route";
import { StackStore } from "./records";
import { stackRunManager } from "./run-manager";
import { takeShutdownMark } from "./shutdown-mark";
import { Stacks } from "./stacks";
import { execProbe, httpProbe, probesPoint } from "./supervision/probes";
import { controlTools } from "./tools/control";
import { fileTools } from "./tools/files";

export type { StackEvent } from "./schemas";

const stackTools = (stacks: Stacks, processes: Processes, can: Can) => ({
  ...fileTools(stacks),
  ...controlTools(stacks, processes, can),
});

export type StackTools = ReturnType<typeof stackTools>;

export interface StacksApi {
  /** Those that have failed, or are in a crash loop. Any viewer may see their names. */
  failingServices(): Promise<{ stack_id: string; stack: string; service: string }[]>;
}

export const stacksPlugin: Plugin<Services, StacksApi> = {
  id: "porthole.stacks",
  name: "Stacks",
  version: VERSION,
  description: "Supervises groups of processes that depend on each other.",
  dependsOn: [processesPlugin.id],
  points: [stackFormatsPoint, probesPoint],
  toolsets: [{ name: "stack" }],
  async activate(context) {
    for (const format of [processComposeFormat, procfileFormat, vscodeTasksFormat])
      context.contribute(stackFormatsPoint, format);
    context.contribute(probesPoint, execProbe);
    context.contribute(probesPoint, httpProbe);

    const { home } = context.services;
    const processes = context.use(processesPlugin);
    const stacks = new Stacks({
      processes,
      store: new StackStore(context.services.database),
      log: context.log,
      formats: () => context.extensionsOf(stackFormatsPoint),
      probeKinds: () => context.extensionsOf(probesPoint),
      publish: context.publish,
    });
    context.onRelease(() => stacks.close());
    await stacks.resume({ wereStopped: takeShutdownMark(home) });
    context.contribute(runManagersPoint, stackRunManager(stacks, processes, home));
    context.contribute(socketRoutesPoint, stackLogRoute(stacks, processes, context.dispatcher));
    context.contributeTools(stackTools(stacks, processes, context.dispatcher.can));
    return { failingServices: () => failingIn(stacks) };
  },
};

async function failingIn(stacks: Stacks): ReturnType<StacksApi["failingServices"]> {
  const all = await Promise.all(stacks.all().map((stack) => stack.info()));
  return all.flatMap(({ stack_id, name: stack, services }) =>
    services
      .filter(({ state, crash_loop }) => state === "failed" || crash_loop)
      .map(({ name }) => ({ stack_id, stack, service: name })),
  );
}
