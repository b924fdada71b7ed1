/** HEAD in a repository that keeps its references as https://git-scm.com/docs/reftable describes. */
import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { join } from "node:path";

/** References are sorted, so HEAD is among the first few. */
const START_BYTES = 4096;
const MAX_LIST_BYTES = 65_536;
const SYMBOLIC = 3;

export function tableListIn(gitFolder: string): string {
  return join(gitFolder, "reftable", "tables.list");
}

/** What the file HEAD would say. Empty if it cannot be read. */
export function reftableHead(gitFolder: string): string {
  try {
    const list = tableListIn(gitFolder);
    const stats = statSync(list);
    if (!stats.isFile() || stats.size > MAX_LIST_BYTES) return "";
    for (const name of readFileSync(list, "utf8").split(/\s+/).filter(Boolean).toReversed()) {
      const head = headIn(startOf(join(gitFolder, "reftable", name)));
      if (head !== undefined) return head;
    }
  } catch {
    // Git may be merging its tables at this moment.
  }
  return "";
}

function startOf(file: string): Buffer {
  const start = Buffer.alloc(START_BYTES);
  if (!statSync(file).isFile()) return start;
  const descriptor = openSync(file, "r");
  try {
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

function headIn(table: Buffer): string | undefined {
  const isFirstVersion = table[4] === 1;
  const idBytes = !isFirstVersion && table.toString("latin1", 24, 28) === "s256" ? 32 : 20;
  let at = isFirstVersion ? 24 : 28;
  const take = (length: number): Buffer => table.subarray(at, (at += length));
  const number = (): number => {
    let value = -1;
    for (let byte = 0x80; byte >= 0x80; value = (value + 1) * 0x80 + (byte % 0x80))
      byte = take(1).readUInt8();
    return value;
  };
  if (take(1).toString() !== "r") return undefined;

  // The block ends with a list of offsets, and their count.
  const blockEnd = take(3).readUIntBE(0, 3);
  const end = blockEnd > table.length ? table.length : blockEnd - 2 - 3 * table.readUInt16BE(blockEnd - 2);
  for (let name = ""; at < end && name < "HEAD";) {
    const [sharedLength, lengthAndType] = [number(), number()];
    const type = lengthAndType % 8;
    name = name.slice(0, sharedLength) + take((lengthAndType - type) / 8).toString("latin1");
    // Which update wrote it.
    number();
    const value = take(type === SYMBOLIC ? number() : type * idBytes);
    if (name === "HEAD") return type === SYMBOLIC ? `ref: ${value.toString()}` : value.toString("hex");
  }
  return undefined;
}
