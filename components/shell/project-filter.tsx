import { parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { describeProject, type ProjectLabel } from "@/shared/project-label";
import { Select } from "../ui/field";
import { revealBidi } from "../ui/reveal";

const FILTER = { project: parseAsString, branch: parseAsString };

/** The project and branch to which the address narrows a list. */
export function useProjectFilter(): [ProjectLabel, (next: ProjectLabel) => void] {
  const [{ project, branch }, setFilter] = useQueryStates(FILTER);
  return [
    { project_name: project ?? undefined, branch: branch ?? undefined },
    (next) => void setFilter({ project: next.project_name ?? null, branch: next.branch ?? null }),
  ];
}

export const isNarrowed = ({ project_name, branch }: ProjectLabel): boolean =>
  (project_name ?? branch) !== undefined;

const keyOf = ({ project_name, branch }: ProjectLabel): string => JSON.stringify({ project_name, branch });

/** Offers each project of `among`, and each of its branches. It is left out while there is nothing to choose. */
export function ProjectFilter({
  among,
  className,
}: {
  among: ProjectLabel[];
  className?: string;
}): ReactNode {
  const [chosen, choose] = useProjectFilter();
  const present = among.filter(isNarrowed);
  if (new Set(present.map(keyOf)).size < 2 && !isNarrowed(chosen)) return null;

  const wholeProjects = present.map(({ project_name }) => ({ project_name }));
  const all = [...wholeProjects, ...present, chosen].filter(isNarrowed);
  const choices = [...new Map(all.map((one) => [keyOf(one), describeProject(one)]))].toSorted(
    ([, a], [, b]) => a.localeCompare(b),
  );
  return (
    <div className={className}>
      <Select
        aria-label="Project and branch"
        value={keyOf(chosen)}
        onChange={({ target }) => choose(JSON.parse(target.value) as ProjectLabel)}
      >
        <option value={keyOf({})}>All projects</option>
        {choices.map(([key, label]) => (
          <option key={key} value={key}>
            {revealBidi(label)}
          </option>
        ))}
      </Select>
    </div>
  );
}
