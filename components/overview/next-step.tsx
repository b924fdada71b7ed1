import { clsx } from "clsx";
import { ArrowRight, type LucideIcon, Play, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { hasCrashed } from "@/shared/service-states";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { LikelyCause } from "../logs/likely-cause";
import { useRuns } from "../processes/use-runs";
import { runCommand } from "../shell/commands";
import { useNavigate } from "../shell/navigation";
import { useStacks } from "../stacks/selection";
import { troubleIn, stackName } from "../stacks/status";
import { useStarts } from "../stacks/use-starts";
import { Button } from "../ui/button";

interface Step {
  title: string;
  description: string;
  action: string;
  icon: LucideIcon;
  run: () => unknown;
  isTrouble?: boolean;
  cause?: ReactNode;
}

const OPEN_TERMINAL: Step = {
  title: "Open a terminal on this box",
  description: "It keeps running when you close this tab, and all that it prints is recorded.",
  action: "Open a terminal",
  icon: SquareTerminal,
  run: () => runCommand("process.terminal"),
};

export function NextStep(): ReactNode {
  const [trouble, firstStep] = [useTrouble(), useFirstStep()];
  const step = trouble ?? firstStep;
  if (!step) return null;
  return (
    <section
      aria-label="Next step"
      className={clsx(
        "flex flex-wrap items-center gap-x-6 gap-y-3 rounded-lg border p-4",
        step.isTrouble ? "border-danger/40 bg-danger/5" : "border-accent/40 bg-accent/5",
      )}
    >
      <div className="min-w-0 grow basis-64">
        <h3 className="text-[15px] font-semibold wrap-anywhere">{step.title}</h3>
        <p className="mt-0.5 line-clamp-3 wrap-anywhere text-muted">{step.description}</p>
        {step.cause}
      </div>
      <Button variant="primary" icon={step.icon} onClick={step.run}>
        {step.action}
      </Button>
    </section>
  );
}

function useTrouble(): Step | undefined {
  const { urls } = useClient();
  const navigate = useNavigate();
  const stack = useStacks().data?.find(troubleIn);
  const service = stack && troubleIn(stack);
  if (!stack || !service) return undefined;
  return {
    title: `${service.name} is failing in ${stackName(stack)}`,
    description: service.reason ?? "It has started again after a crash loop, and has yet to stay up.",
    action: "See why",
    icon: ArrowRight,
    run: () => navigate(urls.stackPath({ id: stack.stack_id, service: service.name })),
    isTrouble: true,
    cause: service.process_id && hasCrashed(service) && (
      <LikelyCause processId={service.process_id} state={service.state} className="mt-1" />
    ),
  };
}

/** For a box on which nothing is running. It waits for all the facts, so that the button never changes under a click. */
function useFirstStep(): Step | undefined {
  const { suggestion, isLoading } = useStarts();
  const { alive, loading, error } = useRuns("running", "");
  if (!useMay()("launch_process") || isLoading || loading || error || alive.length > 0) return undefined;
  if (!suggestion) return OPEN_TERMINAL;
  const { title, description, run } = suggestion;
  return { title, description, action: "Start it", icon: Play, run };
}
