import { type Caller, type Can, type Role, ROLES } from "../kernel/caller";

const HIGHEST_ROLE_OF_KIND: Record<Caller["kind"], Role> = {
  person: "admin",
  agent: "operator",
  share: "viewer",
};

/** The one question behind every call, listed row, event, stream and download. It denies by default. */
export const can: Can = (caller, action, resource) => {
  if (!reaches(caller.role, action.role) || !reaches(HIGHEST_ROLE_OF_KIND[caller.kind], action.role))
    return false;
  if (action.peopleOnly && caller.kind !== "person") return false;
  if (action.localOnly && caller.keeper) return false;
  if (!caller.scope) return caller.kind !== "share";
  if (!resource) return action.withinScope === true;
  return caller.scope.some(({ type, id }) => type === resource.type && id === resource.id);
};

/** The same credential in an agent's hands. */
export function asAgent(caller: Caller): Caller {
  if (caller.kind === "share") return caller;
  return { ...caller, kind: "agent", role: cappedAt(HIGHEST_ROLE_OF_KIND.agent, caller.role) };
}

export function cappedAt(highest: Role, role: Role): Role {
  return reaches(role, highest) ? highest : role;
}

function reaches(held: Role, needed: Role): boolean {
  return ROLES.includes(needed) && ROLES.indexOf(held) >= ROLES.indexOf(needed);
}
