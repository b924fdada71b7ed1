/** Whether a service of a stack will leave this state by itself. */
export function isMoving({ state }: { state: string }): boolean {
  return ["waiting", "starting", "restarting"].includes(state);
}
