import type { StackFile } from "./stack-file";

interface Neighbour {
  record: { source: { file: string } };
  file: StackFile;
}

/** Porthole only warns, because a project that it renamed would lose its volumes. */
export function composeClashes(stack: Neighbour, all: Neighbour[]): string[] {
  const project = stack.file.loaded?.composeProject;
  if (project === undefined) return [];
  return all
    .filter((other) => other !== stack && other.file.loaded?.composeProject === project)
    .map(
      ({ record }) =>
        `This stack and ${record.source.file} are both the Docker Compose project "${project}", so they replace each other's ` +
        "containers. Give one of them its own COMPOSE_PROJECT_NAME, in its .env. That one then starts with new volumes.",
    );
}
