import { isDeepStrictEqual } from "node:util";
import { stackTitle } from "../../../shared/project-label";
import type { Interruption } from "../../kernel/tool";
import type { StackSource } from "./definition";
import { type Edit, starts } from "./edit";
import type { LoadedStack } from "./loading";
import { stackResource } from "./schemas";
import type { Stack } from "./stack";

/** An order to a stack, or to some of its services, in the words of someone who is asked to allow it. */
export function interruptionOf(stack: Stack, verb: string, services?: string): Interruption {
  const { id, folder, record } = stack;
  const title = stackTitle({ ...stack.project, name: record.name });
  return {
    folder,
    about: stackResource(id),
    action: `${verb} ${services ? `${services} of ` : ""}the stack ${title}`,
  };
}

/**
 * What the steps of a start would do to a stack beyond starting services. `source` is what the order would store in
 * place of the stack's own.
 */
export function interruptionByStart(
  stack: Stack,
  loaded: LoadedStack,
  steps: Edit,
  source = stack.record.source,
): Interruption | undefined {
  const going = [...stack.services].flatMap(([name, { isActive }]) => (isActive ? name : []));
  const stopped = going.filter((name) => steps.get(name) === "remove");
  const restarted = going.filter(
    (name) => starts(steps.get(name)) && stack.services.get(name)?.isInOldFolder,
  );
  const enders = loaded.services.flatMap(({ name, stopsStackWhen }) =>
    starts(steps.get(name)) && stopsStackWhen.length > 0 && going.some((one) => one !== name) ? name : [],
  );
  const replaced = replacedIn(stack.record.source, source);
  const [first, ...others] = [
    stopped.length > 0 && `stop ${stopped.join(", ")} of`,
    restarted.length > 0 && `restart ${restarted.join(", ")} of`,
    replaced.length > 0 && `replace the ${replaced.join(" and ")} of`,
    enders.length > 0 && `start ${enders.join(", ")}, whose end can stop`,
  ].filter((effect) => effect !== false);
  if (first === undefined) return undefined;
  const { action, ...rest } = interruptionOf(stack, first);
  return { ...rest, action: [action, ...others.map((effect) => `${effect} that stack`)].join(", and ") };
}

function replacedIn(stored: StackSource, given: StackSource): string[] {
  const keepsVariables =
    isDeepStrictEqual(stored.environment, given.environment) && stored.envName === given.envName;
  const keepsOverrides =
    (stored.findsOverrides && given.findsOverrides) || isDeepStrictEqual(stored.overrides, given.overrides);
  return [...(keepsVariables ? [] : ["variables"]), ...(keepsOverrides ? [] : ["overrides"])];
}
