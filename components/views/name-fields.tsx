import { type ReactNode, useId } from "react";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { Field, Input, Select } from "../ui/field";
import { revealBidi } from "../ui/reveal";

const projectOf = (run: ProcessInfo): string => run.project ?? run.working_directory;

/** A name is one project's. These are the projects that it may mean, the likeliest first. */
export function projectsWithName(name: string, runs: ProcessInfo[], defaultProject: string): string[] {
  const likelihood = (run: ProcessInfo): number =>
    2 * Number(run.status === "RUNNING") + Number(projectOf(run) === defaultProject);
  const named = runs.filter((run) => run.name === name).toSorted((a, b) => likelihood(b) - likelihood(a));
  return [...new Set([...named.map(projectOf), defaultProject])];
}

interface NameFieldsProps {
  runs: ProcessInfo[];
  name: string;
  onName: (name: string) => void;
  projects: string[];
  project?: string;
  onProject: (project: string) => void;
}

export function NameFields({ runs, name, onName, projects, project, onProject }: NameFieldsProps): ReactNode {
  const namesId = useId();
  const names = new Set(
    runs.flatMap((run) => (run.name && (!run.managed_by || run.restart) ? run.name : [])),
  );
  const where = projects.length > 1 ? "the project below" : "the default project";
  return (
    <>
      <Field
        label="Name"
        hint={`The tile follows the latest run of this name in ${where}, also across restarts.`}
      >
        {(control) => (
          <Input
            {...control}
            list={namesId}
            maxLength={100}
            value={name}
            onChange={(event) => onName(event.target.value)}
          />
        )}
      </Field>
      <datalist id={namesId}>
        {[...names].map((known) => (
          <option key={known}>{known}</option>
        ))}
      </datalist>
      {projects.length > 1 && (
        <Field label="Project">
          {(control) => (
            <Select {...control} value={project} onChange={(event) => onProject(event.target.value)}>
              {projects.map((path) => (
                <option key={path} value={path}>
                  {revealBidi(path)}
                </option>
              ))}
            </Select>
          )}
        </Field>
      )}
    </>
  );
}
