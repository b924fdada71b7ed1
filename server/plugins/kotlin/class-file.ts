/** The little that is read and changed in a compiled class. The format is in chapter 4 of the JVM's specification. */
import { HOST_CLASS } from "./prelude";

const POOL_COUNT_AT = 8;
const TAG = { text: 1, long: 5, double: 6, class: 7, field: 9 };
/** By tag, the bytes that follow it. A text gives its own length, and the rest have four. */
const SIZES: Record<number, number> = { 5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2 };

/**
 * Points a class's uses of `System.out` and `System.err` at the script's own stream. Kotlin inlines `println` to
 * such a use. So a script's output is caught on any thread, and the IDE's streams are never replaced.
 */
export function redirectOutput(original: Buffer): Buffer {
  const bytes = Buffer.from(original);
  const count = bytes.readUInt16BE(POOL_COUNT_AT);
  const starts: number[] = [];
  let end = POOL_COUNT_AT + 2;
  for (let index = 1; index < count; index += 1) {
    const tag = bytes.readUInt8(end);
    starts[index] = end;
    end += 1 + (tag === TAG.text ? 2 + bytes.readUInt16BE(end + 1) : (SIZES[tag] ?? 4));
    if (tag === TAG.long || tag === TAG.double) index += 1;
  }

  const follow = (at: number): number => starts[bytes.readUInt16BE(at)] ?? 0;
  const textAt = (start: number): string =>
    bytes.toString("utf8", start + 3, start + 3 + bytes.readUInt16BE(start + 1));
  const nameVia = (at: number): string => textAt(follow(follow(at) + 1));
  const uses = starts.filter(
    (start) =>
      bytes[start] === TAG.field && nameVia(start + 1) === "java/lang/System" && nameVia(start + 3) !== "in",
  );
  if (uses.length === 0) return original;

  // Two constants are added at the end: the class's name, and the class.
  for (const start of uses) bytes.writeUInt16BE(count + 1, start + 1);
  bytes.writeUInt16BE(count + 2, POOL_COUNT_AT);
  const added = [
    TAG.text,
    0,
    HOST_CLASS.length,
    ...Buffer.from(HOST_CLASS),
    TAG.class,
    count >> 8,
    count & 0xff,
  ];
  return Buffer.concat([bytes.subarray(0, end), Buffer.from(added), bytes.subarray(end)]);
}

/** Inlined code gets line numbers past the end of the file. The class's source map says which line called it. */
export function sourceLine(bytes: Buffer, line: number): number {
  const [, calls = ""] = /\*S KotlinDebug\n[^]*?\*L\n([^*]*)\*E/.exec(bytes.toString("latin1")) ?? [];
  for (const [, caller, start, length = 1] of calls.matchAll(/^(\d+)#\d+(?:,\d+)?:(\d+)(?:,(\d+))?$/gm)) {
    if (line >= Number(start) && line < Number(start) + Number(length)) return Number(caller);
  }
  return line;
}
