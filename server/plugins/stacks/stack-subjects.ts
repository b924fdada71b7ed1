import type { SubjectKind } from "../../kernel/subjects";
import { placeAt } from "../../system/project";
import { type Choice, MIN_ID_START, onlyMeant } from "../processes/plugin";
import type { Stack } from "./stack";
import type { Stacks } from "./stacks";

const asChoice = ({ id, folder }: Stack): Choice => ({ id, folder });

/** Every tool takes a stack's name, which means this project's, or the start of its id. */
export function stackSubjects(stacks: Stacks): SubjectKind {
  return {
    field: "stack_id",
    resolve(reference, tool, { caller, project }) {
      const all = stacks.all();
      if (caller.scope || all.some(({ id }) => id === reference)) return reference;
      const place = placeAt(project);
      const named = all.filter(({ record }) => record.name === reference);
      const here = named.filter(({ folder }) => place.isOfProject(folder));
      const byId = all.filter(
        ({ id }) => reference.length >= MIN_ID_START && id.startsWith(reference.toLowerCase()),
      );
      return onlyMeant(
        { noun: "stack", reference, tool, project },
        (here.length > 0 ? here : byId).map(asChoice),
        named.map(asChoice),
      );
    },
  };
}
