import type { Can } from "../../kernel/caller";
import type { Plugin } from "../../kernel/plugin";
import { socketRoutesPoint } from "../../kernel/points";
import { subjectKindsPoint } from "../../kernel/subjects";
import { VERSION } from "../../store/installation";
import { type ProcessEvent, type Processes, processesPlugin, runManagersPoint } from "../processes/plugin";
import type { Services } from "../services";
import { type StacksApi, stacksApi } from "./api";
import { stackFormatsPoint } from "./definition";
import { dockerComposeFormat } from "./formats/docker-compose";
import { packageJsonFormat } from "./formats/package-json";
import { pm2Format } from "./formats/pm2/format";
import { processComposeFormat } from "./formats/process-compose/format";
import { procfileFormat } from "./formats/procfile";
import { vscodeTasksFormat } from "./formats/vscode-tasks/format";
import { stackLogRoute } from "./log/route";
import { PlainRunStore } from "./plain-runs/records";
import { PlainRunSupervisor } from "./plain-runs/supervisor";
import { PortLedger } from "./ports/ledger";
import { StackStore } from "./records";
import { stackRunManager } from "./run-manager";
import { leaveShutdownMark, takeShutdownMark } from "./shutdown-mark";
import { stackSubjects } from "./stack-subjects";
import { Stacks } from "./stacks";
import { execProbe, httpProbe, probesPoint } from "./supervision/probes";
import { controlTools } from "./tools/control";
import { fileTools } from "./tools/files";

export type { StacksApi };
export { serviceName, type StackEvent, stackId, stackResource } from "./schemas";
export type { ServiceStanding } from "./standing";

const stackTools = (stacks: Stacks, processes: Processes, can: Can) => ({
  ...fileTools(stacks),
  ...controlTools(stacks, processes, can),
});

export type StackTools = ReturnType<typeof stackTools>;

export const stacksPlugin: Plugin<Services, StacksApi> = {
  id: "porthole.stacks",
  name: "Stacks",
  version: VERSION,
  description: "Supervises groups of processes that depend on each other.",
  dependsOn: [processesPlugin.id],
  points: [stackFormatsPoint, probesPoint],
  toolsets: [{ name: "stack" }],
  async activate(context) {
    for (const format of [
      processComposeFormat,
      procfileFormat,
      vscodeTasksFormat,
      packageJsonFormat,
      pm2Format,
      dockerComposeFormat,
    ])
      context.contribute(stackFormatsPoint, format);
    context.contribute(probesPoint, execProbe);
    context.contribute(probesPoint, httpProbe);

    const { home } = context.services;
    const processes = context.use(processesPlugin);
    const stacks: Stacks = new Stacks({
      processes,
      store: new StackStore(context.services.database),
      log: context.log,
      formats: () => context.extensionsOf(stackFormatsPoint),
      probeKinds: () => context.extensionsOf(probesPoint),
      neighbours: {
        census: processes.census,
        stacks: () =>
          stacks.all().map(({ services }) => Array.from(services.values(), ({ record }) => record)),
      },
      ports: new PortLedger(processes.census, () => stacks.all()),
      stacks: () => stacks.all(),
      publish: context.publish,
    });
    context.onRelease(() => stacks.close());
    const plainRuns = new PlainRunSupervisor(
      { processes, store: new PlainRunStore(context.services.database), log: context.log },
      () => leaveShutdownMark(home),
    );
    context.onRelease(() => plainRuns.close());
    const wereStopped = takeShutdownMark(home);
    await stacks.resume({ wereStopped });
    await plainRuns.resume({ wereStopped });
    context.contribute(runManagersPoint, plainRuns);
    context.subscribe<ProcessEvent>("process.removed", ({ resource }) => plainRuns.onRunRemoved(resource.id));
    context.contribute(runManagersPoint, stackRunManager(stacks, processes, home));
    context.contribute(socketRoutesPoint, stackLogRoute(stacks, processes, context.dispatcher));
    context.contribute(subjectKindsPoint, stackSubjects(stacks));
    context.contributeTools(stackTools(stacks, processes, context.dispatcher.can));
    return stacksApi(stacks, plainRuns);
  },
};
