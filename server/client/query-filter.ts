import { unfinishedText } from "../output/boundaries";

// oxlint-disable no-control-regex
const QUERY = new RegExp(
  [
    // Status and cursor reports, device attributes, modes, the version, keyboard flags and window sizes.
    /\x1b\[(?:\??\d*n|[>=]?\d*c|\??\d+\$p|>\d*q|\?u|(?:1[13-9]|2[01])(?:;\d+)*t)/,
    // Settings and capabilities.
    /\x1bP[$+]q[^\x1b]*\x1b\\/,
    // Colours and the clipboard.
    /\x1b\][^\x07\x1b]*;\?(?:\x07|\x1b\\)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);
// oxlint-enable no-control-regex

/**
 * Takes a program's questions to its terminal out of its output. The runner has answered them, and a real
 * terminal that answered again would type into the process, or into the user's shell.
 */
export class QueryFilter {
  #held: Buffer = Buffer.alloc(0);

  pass(bytes: Buffer): Buffer {
    const all = Buffer.concat([this.#held, bytes]);
    const complete = all.length - unfinishedText(all);
    this.#held = all.subarray(complete);
    return Buffer.from(all.toString("latin1", 0, complete).replaceAll(QUERY, ""), "latin1");
  }
}
