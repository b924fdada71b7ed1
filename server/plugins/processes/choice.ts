import { PortholeError } from "../../kernel/errors";
import type { Tool } from "../../kernel/tool";
import { isAmongProjectsOf } from "../../system/project";

const MAX_LISTED = 5;

/** A run or a stack that a name may mean. */
export interface Choice {
  id: string;
  folder: string;
}

interface Question {
  noun: string;
  reference: string;
  tool: Tool;
  /** The caller's directory. */
  project: string;
}

/** What has that name only in another project may be looked at, and is changed only by its id. */
export function onlyMeant(
  { noun, reference, tool, project }: Question,
  meant: Choice[],
  elsewhere: Choice[],
): string {
  const onlyLooks = tool.effect === "read" || tool.additive;
  const choices =
    meant.length > 0
      ? meant
      : elsewhere.filter(({ folder }) => onlyLooks || isAmongProjectsOf(project, folder));
  const [only, another] = choices;
  if (only && !another) return only.id;
  const quoted = JSON.stringify(reference);
  if (another)
    throw new PortholeError(
      "conflict",
      `More than one ${noun} matches ${quoted}. Give an id: ${listOf(choices)}.`,
    );
  if (elsewhere.length === 0) return reference;
  const message = `This project has no ${noun} ${quoted}. For another's, give its id: ${listOf(elsewhere)}.`;
  throw new PortholeError("not_found", message);
}

function listOf(choices: Choice[]): string {
  return choices
    .slice(0, MAX_LISTED)
    .map(({ id, folder }) => `${id} in ${folder}`)
    .join(", ");
}
