/** Reads the constants and fields of a class file, by chapter 4 of the Java Virtual Machine Specification. */

const MAGIC = 0xcafebabe;
export const POOL_COUNT_AT = 8;
const STATIC = 0x0008;
const UTF8 = 1;
/** The size of each other kind of constant, by its tag. */
const CONSTANT_BYTES = new Map(
  Object.entries({ 2: [7, 8, 16, 19, 20], 3: [15], 4: [3, 4, 9, 10, 11, 12, 17, 18], 8: [5, 6] }).flatMap(
    ([bytes, tags]) => tags.map((tag) => [tag, Number(bytes)]),
  ),
);

export interface StaticField {
  name: string;
  /** Such as `Ljava/util/List;`. */
  type: string;
  /** The type with its arguments, such as `Ljava/util/List<Ljava/lang/String;>;`. */
  signature?: string;
}

/** `starts` has each constant's offset, just after its tag, by its number. `end` is where the pool ends. */
export function constantPoolOf(bytes: Buffer) {
  if (bytes.readUInt32BE(0) !== MAGIC) throw new Error("it is not a class file");
  const starts: number[] = [];
  let end = POOL_COUNT_AT + 2;
  for (let place = 1, count = bytes.readUInt16BE(POOL_COUNT_AT); place < count; place += 1) {
    const tag = bytes.readUInt8(end);
    const size = tag === UTF8 ? 2 + bytes.readUInt16BE(end + 1) : CONSTANT_BYTES.get(tag);
    if (size === undefined) throw new Error(`it has a constant of the unknown kind ${tag}`);
    starts[place] = end + 1;
    end += 1 + size;
    // A long or a double takes two places.
    if (tag !== UTF8 && size === 8) place += 1;
  }
  const shortAt = (place: number): number => bytes.readUInt16BE(starts[place] ?? -1);
  const textAt = (place: number): string => {
    const start = (starts[place] ?? 0) + 2;
    return bytes.toString("utf8", start, start + shortAt(place));
  };
  return { starts, end, shortAt, textAt };
}

/** The class's name has slashes. It throws if the bytes are not a whole class file. */
export function staticFieldsOf(bytes: Buffer): { className: string; fields: StaticField[] } {
  const { end, shortAt, textAt } = constantPoolOf(bytes);
  let offset = end;
  const skip = (count: number): number => (offset += count) - count;
  const short = (): number => bytes.readUInt16BE(skip(2));

  const [, thisClass, , interfacesCount] = [short(), short(), short(), short()];
  skip(2 * interfacesCount);
  const fields: StaticField[] = [];
  for (let left = short(); left > 0; left -= 1) {
    const flags = short();
    const field: StaticField = { name: textAt(short()), type: textAt(short()) };
    for (let attributes = short(); attributes > 0; attributes -= 1) {
      const name = textAt(short());
      const start = skip(bytes.readUInt32BE(skip(4)));
      if (name === "Signature") field.signature = textAt(bytes.readUInt16BE(start));
    }
    if (flags & STATIC) fields.push(field);
  }
  return { className: textAt(shortAt(thisClass)), fields };
}
