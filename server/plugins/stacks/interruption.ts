import { stackTitle } from "../../../shared/project-label";
import type { Interruption } from "../../kernel/tool";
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

/** Bringing a stack up stops the services that its files, with the overrides given, no longer have. */
export function interruptionByUp(stack: Stack, loaded: LoadedStack): Interruption | undefined {
  const kept = new Set(loaded.services.map(({ name }) => name));
  const dropped = [...stack.services].flatMap(([name, { isActive }]) =>
    isActive && !kept.has(name) ? name : [],
  );
  return dropped.length > 0 ? interruptionOf(stack, "stop", dropped.join(", ")) : undefined;
}
