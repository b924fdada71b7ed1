import { PortholeError } from "../../kernel/errors";
import type { Home } from "../../store/home";
import { type Processes, type RunManager, starterOf } from "../processes/plugin";
import { MANAGER_TYPE } from "./schemas";
import { leaveShutdownMark } from "./shutdown-mark";
import type { Stacks } from "./stacks";

const RESTART_WAIT_SECONDS = 50;

/** Makes `restart_process`, `kill_process` and a shutdown treat a service's run as the service. */
export function stackRunManager(stacks: Stacks, processes: Processes, home: Home): RunManager {
  return {
    type: MANAGER_TYPE,
    runsAreCommon: true,

    async restart({ id, part: name }, caller) {
      const stack = stacks.get(id);
      await stack.order(() => stack.control(name, "restart", starterOf(caller)));
      const service = stack.services.get(name);
      const isDecided = (): boolean => !service?.isActive || service.record.progress !== "none";
      await stack.changes.until(isDecided, RESTART_WAIT_SECONDS, new AbortController().signal);

      const { runId, progress, state, reason = "" } = service?.record ?? {};
      if (runId && progress !== "none") return processes.get(runId);
      throw new PortholeError("conflict", `The service ${name} is ${state}, and has no new run. ${reason}`);
    },

    async cancelRestart({ id, part: name }, runId, caller) {
      const stack = stacks.all().find((one) => one.id === id);
      const service = stack?.services.get(name);
      // A daemon's run ends as soon as it has launched the daemon.
      if (!service?.isActive || service.record.runId !== runId || service.record.daemon) return false;
      // No run is left whose end the runner could journal.
      await stack?.order(() => service.stop({ by: caller.name }));
      return true;
    },

    async stopAll({ name: by }) {
      await Promise.all(stacks.all().map((stack) => stack.down({ by })));
      await Promise.all(stacks.all().map((stack) => stack.stored())).catch(() => leaveShutdownMark(home));
    },
  };
}
