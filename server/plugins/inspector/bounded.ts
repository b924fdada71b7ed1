import { createContext, Script } from "node:vm";
import { PortholeError } from "../../kernel/errors";

const MAX_MS = 1000;

// A script can be given a time limit, and it ends whatever the script has called.
const CALL = new Script("work()");
const sandbox = createContext({});

/** Runs a match of the caller's own pattern or XPath, which may never end. */
export function bounded<Value>(work: () => Value): Value {
  try {
    return CALL.runInContext(Object.assign(sandbox, { work }), { timeout: MAX_MS }) as Value;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    const cause = "A nested repeat such as (a+)+, or // inside a predicate, is the usual cause.";
    throw new PortholeError("invalid_input", `The search took over ${MAX_MS} ms. Simplify it. ${cause}`);
  } finally {
    sandbox.work = undefined;
  }
}
