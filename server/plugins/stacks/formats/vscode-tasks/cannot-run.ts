/** Why one task cannot run. It costs no other task, but for those that depend on it. Viewers read the message. */
export class CannotRun extends Error {}

/** What `work` returns, or else the reason that it throws. */
export function attempt<Value>(work: () => Value): { value?: Value; problem?: string } {
  try {
    return { value: work() };
  } catch (error) {
    if (error instanceof CannotRun) return { problem: error.message };
    throw error;
  }
}
