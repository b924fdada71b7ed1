import { setFlagsFromString } from "node:v8";

/**
 * V8 optimises a function after thousands of calls, which the code for a key or a launch seldom gets. That code
 * also runs with the processor's caches cold, where its optimised form, which touches less memory, gains most.
 * Call this once the program has started, so that nothing is spent on code that will not run again.
 */
export function optimiseSooner(): void {
  const isNode20 = process.versions.node.startsWith("20.");
  setFlagsFromString(isNode20 ? "--interrupt-budget=4000" : "--invocation-count-for-turbofan=200");
}
