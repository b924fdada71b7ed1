/** What a run or a stack belongs to. As a filter, each field that is given must match. */
export interface ProjectLabel {
  project_name?: string;
  branch?: string;
}

/** The filter's name may have a branch, as in "shop@fix-cart". */
export function isOfProject(one: ProjectLabel, { project_name, branch }: ProjectLabel): boolean {
  const isNamed = [undefined, one.project_name, describeProject(one)].includes(project_name);
  return isNamed && (branch ?? one.branch) === one.branch;
}

/** Such as "shop@fix-cart". Empty for a run from a release that did not record it. */
export function describeProject({ project_name = "", branch }: ProjectLabel): string {
  return branch === undefined ? project_name : `${project_name}@${branch}`;
}

/** Its name, with what tells it from the same stack of another worktree. */
export function stackTitle({ name, branch }: ProjectLabel & { name: string }): string {
  return describeProject({ project_name: name, branch });
}
