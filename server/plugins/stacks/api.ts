import { stackTitle } from "../../../shared/project-label";
import { isMoving, isUp } from "../../../shared/service-states";
import { type HeldPort, type ManagedBy, servesContainers } from "../processes/plugin";
import type { PlainRunSupervisor } from "./plain-runs/supervisor";
import { MANAGER_TYPE } from "./schemas";
import type { Stacks } from "./stacks";
import { type ServiceStanding, standingOf } from "./standing";

/** What dependent plugins may know of stacks. */
export interface StacksApi {
  /** Those that have failed, or are in a crash loop. Any viewer may see their names. */
  failingServices(): Promise<{ stack_id: string; stack: string; service: string }[]>;
  /** Undefined for a run that is no stack's, and once the service has been removed. */
  serviceOf(managedBy: ManagedBy | undefined): { stackName: string; isComing: boolean } | undefined;
  /** By service, the id of its latest run. It throws if there is no such stack. */
  latestRunsOf(stackId: string): Map<string, string | undefined>;
  /** Of a service or a supervised plain run. Undefined once it has been removed, or has ended for good. */
  standingOf(managedBy: ManagedBy): ServiceStanding | undefined;
  /** Those whose latest run has failed its liveness probe. */
  unhealthyServices(): ServiceStanding[];
  /** The run for which Docker or a daemon holds a socket, while its service is up. */
  runIdBehind(socket: HeldPort): string | undefined;
}

export function stacksApi(stacks: Stacks, plainRuns: PlainRunSupervisor): StacksApi {
  const standing = (managedBy: ManagedBy): ServiceStanding | undefined => {
    const stack = stacks.all().find(({ id }) => id === managedBy.id);
    const service = stack ? stack.services.get(managedBy.part) : plainRuns.serviceOf(managedBy);
    const title = stack && stackTitle({ ...stack.record.project, name: stack.record.name });
    return service && standingOf(service, managedBy, title);
  };
  return {
    standingOf: standing,
    unhealthyServices: () =>
      stacks
        .all()
        .flatMap(({ id, services }) =>
          [...services]
            .filter(([, { record }]) => record.unhealthy)
            .flatMap(([part]) => standing({ type: MANAGER_TYPE, id, part }) ?? []),
        ),
    failingServices: () => failingIn(stacks),
    serviceOf(managedBy) {
      const stack = stacks.all().find(({ id }) => id === managedBy?.id);
      const service = managedBy && stack?.services.get(managedBy.part);
      return stack && service && { stackName: stack.record.name, isComing: isMoving(service.record) };
    },
    latestRunsOf: (stackId) =>
      new Map(Array.from(stacks.get(stackId).services, ([name, { record }]) => [name, record.runId])),
    runIdBehind({ id, holder, userId }) {
      const records = stacks
        .all()
        .flatMap(({ services }) => Array.from(services.values(), ({ record }) => record));
      const service = records.find((record) => isUp(record) && record.outsideSockets?.includes(id));
      // A probe takes any program that has opened its port since the start, which may be a stranger.
      const isItsDaemon = service?.definition.daemon && userId === process.getuid?.();
      return isItsDaemon || (holder && servesContainers(holder)) ? service?.runId : undefined;
    },
  };
}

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
