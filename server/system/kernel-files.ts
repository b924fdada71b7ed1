import { readFileSync } from "node:fs";
import { withSpareDescriptor } from "./descriptors";

// The last two come from a cgroup of threads, and from the files that LXC stands in for once its daemon has died.
const NOT_TO_BE_HAD = ["ENOENT", "ESRCH", "ENODEV", "EACCES", "EPERM", "ENOTSUP", "ENOTCONN"];

/** A file of /proc or /sys. Empty if what it describes has gone, or belongs to someone else. */
export function readKernelFile(path: string): string {
  try {
    return withSpareDescriptor(() => readFileSync(path, "utf8"));
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (NOT_TO_BE_HAD.includes(code)) return "";
    throw error;
  }
}

/** The number on the line that starts with `key`, as in `MemTotal: 1024 kB` or `usage_usec 5`. */
export function keyedNumber(text: string, key: string): number | undefined {
  const digits = new RegExp(String.raw`^${key}:?\s+(\d+)`, "m").exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
