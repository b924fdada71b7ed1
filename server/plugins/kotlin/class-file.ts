/** The little that is read and changed in a compiled class. The format is in chapter 4 of the JVM's specification. */
import { constantPoolOf, POOL_COUNT_AT } from "../intellij/plugin";
import { HOST_CLASS } from "./prelude";

const TAG = { text: 1, class: 7, field: 9 };

/**
 * Points a class's uses of `System.out` and `System.err` at the script's own stream. Kotlin inlines `println` to
 * such a use. So a script's output is caught on any thread, and the IDE's streams are never replaced.
 */
export function redirectOutput(original: Buffer): Buffer {
  const bytes = Buffer.from(original);
  const count = bytes.readUInt16BE(POOL_COUNT_AT);
  const { starts, end, shortAt, textAt } = constantPoolOf(bytes);
  const nameVia = (at: number): string => textAt(shortAt(bytes.readUInt16BE(at)));
  const uses = starts.filter(
    (start) =>
      bytes[start - 1] === TAG.field && nameVia(start) === "java/lang/System" && nameVia(start + 2) !== "in",
  );
  if (uses.length === 0) return original;

  // Two constants are added at the end: the class's name, and the class.
  for (const start of uses) bytes.writeUInt16BE(count + 1, start);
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
