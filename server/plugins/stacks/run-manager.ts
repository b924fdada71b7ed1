import { PortholeError } from "../../kernel/errors";
import type { Home } from "../../store/home";
import { type Processes, type RunManager, starterOf } from "../processes/plugin";
import { MANAGER_TYPE } from "./schemas";
import { leaveShutdownMark } from "./shutdown-mark";
import type { Stacks } from "./stacks";
import { launchedRunId } from "./supervision/launched-run";

/** Makes `restart_process`, `kill_process` and a shutdown treat a service's run as the service. */
export function stackRunManager(stacks: Stacks, processes: Processes, home: Home): RunManager {
  return {
    type: MANAGER_TYPE,
    runsAreCommon: true,

    async restart({ id, part: name }, caller) {
      const stack = stacks.get(id);
      await stack.order(() => stack.control(name, "restart", starterOf(caller)));
      const service = stack.services.get(name);
      if (!service) throw new PortholeError("conflict", `The stack no longer has the service ${name}.`);
      return processes.get(await launchedRunId(service, `The service ${name}`));
    },

    async cancelRestart({ id, part: name }, runId, { name: by }, runStopped) {
      const stack = stacks.all().find((one) => one.id === id);
      const service = stack?.services.get(name);
      // A daemon's run ends as soon as it has launched the daemon.
      if (service?.record.runId !== runId || service.record.daemon) return false;
      if (!service.isActive && !service.triggers.areArmed) return false;
      const stop = (): Promise<void> => service.stop({ by }, runStopped);
      // The runner journals who stopped a run. Only the database can hold the stop of one that was already ending.
      const run = processes.live(runId)?.state;
      await (run && !run.end && !run.stopping ? stop() : stack?.order(stop));
      return true;
    },

    async stopAll({ name: by }) {
      await Promise.all(stacks.all().map((stack) => stack.down({ by })));
      await Promise.all(stacks.all().map((stack) => stack.stored())).catch(() => leaveShutdownMark(home));
    },
  };
}
