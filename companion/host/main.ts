/** The extension's entry. The rest is in a file of its own, so that extensions which start with it do not wait for that. */
import type { ExtensionContext } from "vscode";

export function activate(context: ExtensionContext): void {
  setImmediate(() => {
    const began = performance.now();
    const { start } = require(context.asAbsolutePath("start.js")) as typeof import("./start");
    start(context);
    // The editor's own figure ends with `activate`.
    performance.measure("porthole.start", { start: began });
  });
}
