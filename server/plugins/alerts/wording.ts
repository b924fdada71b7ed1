import { describeProject } from "../../../shared/project-label";
import type { ProcessInfo } from "../processes/plugin";

const MAX_NAME_LENGTH = 60;
const SHORT_ID_LENGTH = 8;

/** One line of at most `length` characters, with nothing that could reorder it. */
export function oneLine(text: string, length = MAX_NAME_LENGTH): string {
  const flat = text.replaceAll(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ");
  const characters = Array.from(flat.trim());
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

/** A run without a name goes by its id, since its command may hold a secret. */
export function nameOfRun(run: ProcessInfo): string {
  const name = run.name ?? `Run ${run.process_id.slice(0, SHORT_ID_LENGTH)}`;
  return nameWithin(name, run.branch === undefined ? undefined : describeProject(run));
}

export function nameWithin(name: string, place: string | undefined): string {
  return place === undefined ? oneLine(name) : `${oneLine(name)} in ${oneLine(place)}`;
}
