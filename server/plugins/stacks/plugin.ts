import { stackTitle } from "../../../shared/project-label";
import { isUp } from "../../../shared/service-states";
import type { Can } from "../../kernel/caller";
import type { Plugin } from "../../kernel/plugin";
import { socketRoutesPoint } from "../../kernel/points";
import { VERSION } from "../../store/installation";
import {
  type ManagedBy,
  type ProcessEvent,
  type Processes,
  processesPlugin,
  runManagersPoint,
} from "../processes/plugin";
import type { Services } from "../services";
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
import { type ServiceRecord, StackStore } from "./records";
import { stackRunManager } from "./run-manager";
import { leaveShutdownMark, takeShutdownMark } from "./shutdown-mark";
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
  /** Undefined for a run that is no stack's, and once the service has been removed. */
  serviceOf(managedBy: ManagedBy | undefined): ServiceRecord | undefined;
  /** The run for which Docker or a daemon holds a socket, while its service is up. */
  runIdBehind(socketId: string): string | undefined;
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
    context.contributeTools(stackTools(stacks, processes, context.dispatcher.can));
    return {
      failingServices: () => failingIn(stacks),
      serviceOf: (by) =>
        by &&
        stacks
          .all()
          .find(({ id }) => id === by.id)
          ?.services.get(by.part)?.record,
      runIdBehind: (socketId) =>
        stacks
          .all()
          .flatMap(({ services }) => [...services.values()])
          .find(({ record }) => isUp(record) && record.outsideSockets?.includes(socketId))?.record.runId,
    };
  },
};

async function failingIn(stacks: Stacks): ReturnType<StacksApi["failingServices"]> {
  const all = await Promise.all(stacks.all().map((stack) => stack.info()));
  return all
    .filter(({ stopped }) => !stopped)
    .flatMap((stack) =>
      stack.services
        .filter(({ state, crash_loop }) => state === "failed" || crash_loop)
        .map(({ name }) => ({ stack_id: stack.stack_id, stack: stackTitle(stack), service: name })),
    );
}
