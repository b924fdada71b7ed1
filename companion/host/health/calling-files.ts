import { runInNewContext } from "node:vm";

/** A context of its own has an `Error` of its own, so the settings that the editor has made on the host's stay. */
const SOURCE = `
  Error.stackTraceLimit = 200;
  Error.prepareStackTrace = (_error, sites) => sites.map((site) => site.getFileName() ?? "");
  () => new Error().stack`;

let read: (() => string[] | string) | undefined;

/** The file of each other function on the stack, innermost first. None while V8 is formatting another stack. */
export function callingFiles(): string[] {
  read ??= runInNewContext(SOURCE) as () => string[];
  const files = read();
  // Our own listener is on top, and would make every child the companion's.
  return typeof files === "string" ? [] : files.filter((file) => file !== __filename);
}
