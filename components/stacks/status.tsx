import { clsx } from "clsx";
import {
  Ban,
  CalendarClock,
  CircleCheck,
  CircleDashed,
  CircleStop,
  Clock,
  Eye,
  Hourglass,
  type LucideIcon,
  OctagonX,
  Play,
  Repeat,
  RotateCw,
  SkipForward,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ServiceInfo, ServiceState, StackInfo } from "@/server/plugins/stacks/schemas";
import { type ProjectLabel, stackTitle } from "@/shared/project-label";
import { isUp } from "@/shared/service-states";
import { revealBidi } from "../ui/reveal";

interface Look {
  label: string;
  icon: LucideIcon;
  tone: string;
}

const UP = { icon: Play, tone: "text-success [&.lucide]:fill-current [&.lucide]:p-px" };
const CRASH_LOOP = { label: "Crash loop", icon: Repeat, tone: "text-danger" };
const STOPPING = { label: "Stopping", icon: Hourglass, tone: "text-warning" };
const UNHEALTHY = { label: "Unhealthy", icon: TriangleAlert, tone: "text-warning" };
const SCHEDULED = { label: "Scheduled", icon: CalendarClock, tone: "text-accent" };
const WATCHING = { label: "Watching", icon: Eye, tone: "text-accent" };
const LOOKS: Record<ServiceState, Look> = {
  waiting: { label: "Waiting", icon: Clock, tone: "text-muted" },
  starting: { label: "Starting", icon: CircleDashed, tone: "text-accent" },
  running: { label: "Running", ...UP },
  ready: { label: "Ready", ...UP },
  restarting: { label: "Restarting", icon: RotateCw, tone: "text-warning" },
  completed: { label: "Completed", icon: CircleCheck, tone: "text-muted" },
  failed: { label: "Failed", icon: OctagonX, tone: "text-danger" },
  skipped: { label: "Skipped", icon: SkipForward, tone: "text-warning" },
  stopped: { label: "Stopped", icon: CircleStop, tone: "text-muted" },
  disabled: { label: "Disabled", icon: Ban, tone: "text-muted" },
};
/** The first of these that any service has stands for its stack. */
const BY_URGENCY = [
  CRASH_LOOP,
  LOOKS.failed,
  UNHEALTHY,
  STOPPING,
  LOOKS.restarting,
  LOOKS.starting,
  LOOKS.waiting,
  LOOKS.skipped,
  LOOKS.running,
  LOOKS.ready,
  SCHEDULED,
  WATCHING,
  LOOKS.stopped,
  LOOKS.completed,
];

const COLOURS = [
  "text-service-1",
  "text-service-2",
  "text-service-3",
  "text-service-4",
  "text-service-5",
  "text-service-6",
  "text-service-7",
  "text-service-8",
];

export function serviceLook(service: ServiceInfo): Look {
  if (service.stopping) return STOPPING;
  if (service.crash_loop) return CRASH_LOOP;
  if (service.standby && ["waiting", "completed"].includes(service.state))
    return service.next_run_time ? SCHEDULED : WATCHING;
  // Apart from its watch, a service that is up has a reason only while a probe fails.
  return isUp(service) && service.reason !== service.watch_problem ? UNHEALTHY : LOOKS[service.state];
}

export function isFailing(service: ServiceInfo): boolean {
  return [CRASH_LOOP, LOOKS.failed, UNHEALTHY].includes(serviceLook(service));
}

/** The service that needs someone, if any does. A failure stays on record in a stopped stack, and needs nobody. */
export function troubleIn({ services, stopped }: StackInfo): ServiceInfo | undefined {
  return stopped ? undefined : services.find(isFailing);
}

export function stackName(stack: Pick<StackInfo, "name" | "branch">): string {
  return revealBidi(stackTitle(stack));
}

/** For beside its name, which is usually its project's too. */
export function besideName({ name, project_name, branch }: StackInfo): ProjectLabel {
  return { project_name: project_name === name ? undefined : project_name, branch };
}

export function stackLook({ services }: StackInfo): Look {
  const looks = new Set(services.map(serviceLook));
  return BY_URGENCY.find((look) => looks.has(look)) ?? LOOKS.stopped;
}

/** Such as "1 crash loop, 2 ready, 1 completed". */
export function stackSummary({ services, folder_gone }: StackInfo): string {
  const looks = services.map(serviceLook);
  const counts = [...BY_URGENCY, LOOKS.disabled]
    .filter((look) => looks.includes(look))
    .map((look) => `${looks.filter((other) => other === look).length} ${look.label.toLowerCase()}`)
    .join(", ");
  return folder_gone ? `Its folder has gone. ${counts}` : counts;
}

/** A text colour for the service at this place in its file. */
export function serviceColour(place: number): string {
  return COLOURS[place % COLOURS.length] ?? "text-muted";
}

export function LookIcon({ look: { icon: Icon, tone } }: { look: Look }): ReactNode {
  return <Icon className={clsx("size-3.5 shrink-0", tone)} />;
}

export function Status({ look }: { look: Look }): ReactNode {
  return (
    <span className={clsx("flex shrink-0 items-center gap-1 text-xs font-medium", look.tone)}>
      <LookIcon look={look} />
      {look.label}
    </span>
  );
}
