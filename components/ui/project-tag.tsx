import { clsx } from "clsx";
import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { describeProject, type ProjectLabel } from "@/shared/project-label";
import { revealBidi } from "./reveal";

/** A project and its branch. A long project's name is cut short, since it is the branch that tells worktrees apart. */
export function ProjectTag({ of, className }: { of: ProjectLabel; className?: string }): ReactNode {
  const { project_name, branch } = of;
  if (project_name === undefined && branch === undefined) return null;
  return (
    <span
      title={revealBidi(describeProject(of))}
      className={clsx(
        "flex min-w-0 items-center gap-1 overflow-hidden text-xs font-normal text-muted",
        className,
      )}
    >
      {project_name !== undefined && (
        <span className="max-w-24 shrink-0 truncate">{revealBidi(project_name)}</span>
      )}
      {branch !== undefined && (
        <>
          <GitBranch role="img" aria-label="on the branch" className="size-3 shrink-0" />
          {/* Cut at its start, since related branches differ at the end. */}
          <span dir="rtl" className="truncate">
            <bdi dir="ltr">{revealBidi(branch)}</bdi>
          </span>
        </>
      )}
    </span>
  );
}
