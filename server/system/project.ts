import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { ProjectLabel } from "../../shared/project-label";
import { checkoutOf } from "./checkout";
import { isWithin, realAsFarAsItExists } from "./paths";

const CHECKOUT_MARKS = [".git", ".hg", ".jj"];
const PROJECT_MARKS = [
  ...CHECKOUT_MARKS,
  "process-compose.yaml",
  "process-compose.yml",
  "Procfile",
  "package.json",
  "pyproject.toml",
  "Cargo.toml",
  "go.mod",
  "Gemfile",
  "Makefile",
  "pom.xml",
  "settings.gradle",
  "settings.gradle.kts",
  "composer.json",
  ".vscode",
];

/** A folder's repository and branch as they are now. Outside git, the project is named after its own folder. */
export function projectLabelOf(folder: string): ProjectLabel {
  const checkout = checkoutOf(folder);
  if (checkout) return { project_name: checkout.name, branch: checkout.branch };
  return { project_name: basename(nearestWith(PROJECT_MARKS, folder) ?? folder) || folder };
}

/** A subfolder counts as its project, unless it is a checkout of its own. A folder that only holds projects does not. */
export function areOfOneProject(one: string, other: string): boolean {
  if (one === other) return true;
  const [outer, inner] = isWithin(one, other) ? [other, one] : [one, other];
  const [outerRoot, innerRoot] = [outer, inner].map((folder) => nearestWith(PROJECT_MARKS, folder));
  if (!isWithin(inner, outer)) return outerRoot !== undefined && outerRoot === innerRoot;
  if (holdsProjects(outer) || nearestWith(CHECKOUT_MARKS, outer) !== nearestWith(CHECKOUT_MARKS, inner))
    return false;
  return outerRoot !== undefined || innerRoot === undefined;
}

/** The directory on the box from which a caller looks for runs and stacks by name. */
export interface Place {
  directory: string;
  isOfProject(folder: string): boolean;
}

export function placeAt(path: string): Place {
  const directory = realAsFarAsItExists(path);
  return { directory, isOfProject: (folder) => areOfOneProject(realAsFarAsItExists(folder), directory) };
}

/** Whether `directory` is of no project itself, as a home is, and has `folder` somewhere in it. */
export function isAmongProjectsOf(directory: string, folder: string): boolean {
  const real = realAsFarAsItExists(directory);
  return isWithin(realAsFarAsItExists(folder), real) && nearestWith(PROJECT_MARKS, real) === undefined;
}

/** Tells whether a folder is of the checkout that `directory` is in or, outside git, of its project. */
export function ofCheckoutAt(directory: string): (folder: string) => boolean {
  const real = realAsFarAsItExists(directory);
  // A worktree that has gone was no part of the checkout around it.
  const root = (existsSync(real) && checkoutOf(real)?.root) || real;
  const verdicts = new Map<string, boolean>();
  return (folder) => {
    if (!verdicts.has(folder)) verdicts.set(folder, areOfOneProject(realAsFarAsItExists(folder), root));
    return verdicts.get(folder) === true;
  };
}

function nearestWith(marks: string[], folder: string): string | undefined {
  if (holdsProjects(folder)) return undefined;
  return marks.some((mark) => existsSync(join(folder, mark))) ? folder : nearestWith(marks, dirname(folder));
}

/** People keep their dotfiles in git, so a mark in these says nothing. */
function holdsProjects(folder: string): boolean {
  return folder === dirname(folder) || isWithin(homedir(), folder) || isWithin(tmpdir(), folder);
}
