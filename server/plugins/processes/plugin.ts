import type { Plugin, PluginContext } from "../../kernel/plugin";
import { httpRoutesPoint, socketRoutesPoint } from "../../kernel/points";
import { subjectKindsPoint } from "../../kernel/subjects";
import { VERSION } from "../../store/installation";
import type { Services } from "../services";
import { Census } from "./census";
import { downloadRoute } from "./download-route";
import { Launcher } from "./launcher";
import { type RunManager, runManagersPoint, supervisorAmong } from "./managers";
import { Processes } from "./processes";
import { Restarter } from "./restarter";
import { startRetention } from "./retention";
import { RunListing } from "./run-listing";
import { RunStore } from "./run-store";
import { runSubjects } from "./run-subjects";
import { RunTracker } from "./run-tracker";
import { processSettings } from "./settings";
import { streamRoute } from "./stream/route";
import { getProcess } from "./tools/get-process";
import { pinProcess, removeProcess } from "./tools/keep-process";
import { killProcess } from "./tools/kill-process";
import { launchProcess } from "./tools/launch-process";
import { listProcesses } from "./tools/list-processes";
import { readProcessHistory } from "./tools/read-process-history";
import { readProcessOutput } from "./tools/read-process-output";
import { restartProcess } from "./tools/restart-process";
import { shutdownServer } from "./tools/shutdown-server";
import { waitForProcess } from "./tools/wait-for-process";
import { writeProcessInput } from "./tools/write-process-input";

export { type Choice, onlyMeant } from "./choice";
export type { FailureMark } from "./failures";
export { folderField, folderFilter } from "./folder-filter";
export type { Census, HeldPort, Look, OwnedProcess } from "./census";
export { AMBIENT_ENVIRONMENT, environmentFor, overInherited } from "./environment";
export { starterOf } from "./launcher";
export { loginEnvironmentIn } from "./login/login-environment";
export { describeHolder, servesContainers } from "./port-holders";
export { type RunManager, type RunSupervisor, runManagersPoint } from "./managers";
export { DEFAULT_GRACE_SECONDS, type Processes } from "./processes";
export type { LaunchRequest, Origin, Starter, StopManner } from "./requests";
export {
  type ActionOutcome,
  byteOffset,
  type ManagedBy,
  type Supervision,
  outputPattern,
  port,
  processId,
  processResource,
  environmentVariables,
  maxWaitSeconds,
  namedProcess,
  type ProcessEvent,
  type ProcessInfo,
  processInfo,
  programArgument,
  projectFields,
} from "./schemas";
export { MIN_ID_START } from "./run-names";
export { authorOf } from "./run-state";
export type { TrackedRun } from "./tracked-run";
export { watchOutput } from "./waiting";
export { workingDirectory } from "./working-directory";

interface Parts {
  processes: Processes;
  tracker: RunTracker;
  launcher: Launcher;
}

function processTools({ processes, tracker, launcher }: Parts, context: PluginContext<Services>) {
  const { dispatcher, services } = context;
  return {
    launch_process: launchProcess(processes, launcher),
    list_processes: listProcesses(processes, dispatcher.can),
    kill_process: killProcess(processes),
    read_process_output: readProcessOutput(processes),
    write_process_input: writeProcessInput(processes),
    get_process: getProcess(processes),
    wait_for_process: waitForProcess(processes, dispatcher),
    restart_process: restartProcess(processes, new Restarter(processes, launcher)),
    read_process_history: readProcessHistory(processes),
    pin_process: pinProcess(tracker),
    remove_process: removeProcess(tracker),
    shutdown_server: shutdownServer(tracker, processes.managers, services.stopServer),
  };
}

export type ProcessTools = ReturnType<typeof processTools>;

export const processesPlugin: Plugin<Services, Processes> = {
  id: "porthole.processes",
  name: "Processes",
  version: VERSION,
  description: "Runs commands, records their output and streams it to viewers.",
  points: [runManagersPoint],
  settings: processSettings,
  toolsets: [
    { name: "process" },
    { name: "history", on_request: "pin or remove runs, list a stack's past runs, count log records" },
  ],
  async activate(context) {
    const { services, dispatcher, log, publish } = context;
    const store = new RunStore(services.database);
    const tracker = new RunTracker(services.home, store, publish, log);
    context.onRelease(() => tracker.close());
    await tracker.start();

    const managers = (): RunManager[] => context.extensionsOf(runManagersPoint);
    const launcher = new Launcher(tracker, services.config, () => supervisorAmong(managers()));
    const listing = new RunListing(services.database, tracker);
    const census = new Census(
      () => tracker.alive(),
      () => services.config.of(processSettings).processes.spare,
    );
    const processes = new Processes(tracker, launcher, listing, census, managers);
    const tools = processTools({ processes, tracker, launcher }, context);
    context.contributeTools(tools);
    context.contribute(subjectKindsPoint, runSubjects(processes));
    context.contribute(httpRoutesPoint, downloadRoute(processes, dispatcher));
    context.contribute(socketRoutesPoint, streamRoute(processes, dispatcher, tools.write_process_input));
    startRetention(context, store, tracker);
    return processes;
  },
};
