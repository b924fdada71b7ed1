/** Whether a service of a stack will leave this state by itself. */
export function isMoving({ state }: { state: string }): boolean {
  return ["waiting", "starting", "restarting"].includes(state);
}

export function isUp({ state }: { state: string }): boolean {
  return state === "running" || state === "ready";
}

export function isActive(service: { state: string }): boolean {
  return isUp(service) || isMoving(service);
}
