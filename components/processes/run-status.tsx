import { clsx } from "clsx";
import {
  CircleCheck,
  CircleHelp,
  Play,
  CircleStop,
  Hourglass,
  type LucideIcon,
  OctagonX,
  TimerOff,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { describeProject, type ProjectLabel } from "@/shared/project-label";
import { revealBidi } from "../ui/reveal";

interface StatusLook {
  label: string;
  icon: LucideIcon;
  tone: string;
}

export function statusLook(run: ProcessInfo): StatusLook {
  if (run.stopping) return { label: "Stopping", icon: Hourglass, tone: "text-warning" };
  if (run.status === "RUNNING")
    return { label: "Running", icon: Play, tone: "text-success [&.lucide]:fill-current [&.lucide]:p-px" };
  if (run.status === "COMPLETED") return { label: "Completed", icon: CircleCheck, tone: "text-muted" };
  if (run.status === "TIMED_OUT") return { label: "Timed out", icon: TimerOff, tone: "text-warning" };
  if (run.end_reason === "stopped" && !run.stop_cause)
    return { label: "Stopped", icon: CircleStop, tone: "text-muted" };
  if (run.end_reason === "lost") return { label: "Lost", icon: CircleHelp, tone: "text-warning" };
  return { label: "Failed", icon: OctagonX, tone: "text-danger" };
}

export function StatusIcon({ run }: { run: ProcessInfo }): ReactNode {
  const { icon: Icon, tone } = statusLook(run);
  return <Icon className={clsx("size-3.5 shrink-0", tone)} />;
}

/** Why a run ended, where its status and exit code do not already say. */
export function endExplanation(run: ProcessInfo): string | undefined {
  const forced = run.forced ? ", forced" : "";
  if (run.stop_cause) return `Stopped by Porthole${forced}. ${run.stop_cause}`;
  switch (run.end_reason) {
    case "stopped":
      return `Stopped ${run.stopped_by ? `by ${run.stopped_by}` : "on request"}${forced}`;
    case "signaled":
      return "Ended by a signal";
    case "lost":
      return "Its runner died or the box restarted";
    default:
      return undefined;
  }
}

export function runTitle(run: ProcessInfo): string {
  return revealBidi(run.name ?? run.command);
}

/** For plain text. It is empty for a run from a release that did not record it. */
export function projectText(of: ProjectLabel): string {
  return revealBidi(describeProject(of));
}

/** What tells a run from others of the same title. */
export function runSubtitle(run: ProcessInfo): string {
  return revealBidi(run.name ? run.command : run.working_directory);
}
