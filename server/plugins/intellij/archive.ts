import { closeSync, createWriteStream, fstatSync, openSync, readSync } from "node:fs";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { inflateRawSync } from "node:zlib";
import { type Entry, fromRandomAccessReaderPromise, RandomAccessReader, type ZipFile } from "yauzl";

const BLOCK_BYTES = 64 * 1024;
const LOCAL_HEADER_BYTES = 30;
const MAX_ENTRIES = 1_000_000;
const MAX_KEPT_ENTRIES = 50_000;

/** yauzl makes two small reads for each entry, and a real jar has 100,000. This serves them from one block. */
class BlockReader extends RandomAccessReader {
  #block: Buffer = Buffer.alloc(0);
  #blockStart = 0;

  constructor(private readonly descriptor: number) {
    super();
  }

  override read(
    target: Buffer,
    offset: number,
    length: number,
    position: number,
    callback: (error: Error | null) => void,
  ): void {
    try {
      if (position < this.#blockStart || position + length > this.#blockStart + this.#block.length) {
        this.#block = bytesAt(this.descriptor, position, Math.max(length, BLOCK_BYTES));
        this.#blockStart = position;
      }
      const start = position - this.#blockStart;
      if (this.#block.copy(target, offset, start, start + length) < length)
        throw new Error("it ends too soon");
      process.nextTick(callback, null);
    } catch (error) {
      process.nextTick(callback, error);
    }
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.#blocks(start, end), { objectMode: false });
  }

  *#blocks(start: number, end: number): Generator<Buffer> {
    for (let position = start; position < end; position += BLOCK_BYTES) {
      yield bytesAt(this.descriptor, position, Math.min(BLOCK_BYTES, end - position));
    }
  }
}

/** A jar or zip, read through its central directory. yauzl fails an entry that outgrows its stated size. */
export class Archive {
  private constructor(
    private readonly descriptor: number,
    private readonly zip: ZipFile,
    /** Only the XML files and jars. */
    readonly entries: Map<string, Entry>,
  ) {}

  static async open(path: string): Promise<Archive> {
    const descriptor = openSync(path, "r");
    try {
      const zip = await openZip(descriptor);
      return new Archive(descriptor, zip, await entriesOf(zip));
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
  }

  async read(entry: Entry): Promise<Buffer> {
    return buffer(await this.zip.openReadStreamPromise(entry));
  }

  async extract(entry: Entry, path: string): Promise<void> {
    await pipeline(await this.zip.openReadStreamPromise(entry), createWriteStream(path));
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

async function openZip(descriptor: number): Promise<ZipFile> {
  const options = { autoClose: false, lazyEntries: true, decodeStrings: false };
  const { size } = fstatSync(descriptor);
  const zip = await fromRandomAccessReaderPromise(new BlockReader(descriptor), size, options);
  if (zip.entryCount > MAX_ENTRIES) throw new Error(`it has more than ${MAX_ENTRIES} entries`);
  return zip;
}

/** A jar's class files, but for those over `maxBytes`. A stream for each would take most of the time. */
export async function* classFilesIn(path: string, maxBytes: number): AsyncGenerator<Buffer> {
  const descriptor = openSync(path, "r");
  try {
    for await (const entry of (await openZip(descriptor)).eachEntry()) {
      const { fileNameRaw, compressedSize, uncompressedSize, relativeOffsetOfLocalHeader: start } = entry;
      if (!fileNameRaw.toString().endsWith(".class") || Math.max(compressedSize, uncompressedSize) > maxBytes)
        continue;
      // The data follows a header that ends with the lengths of two more fields.
      const header = bytesAt(descriptor, start, LOCAL_HEADER_BYTES);
      const skipped = LOCAL_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
      const data = bytesAt(descriptor, start + skipped, compressedSize);
      yield entry.compressionMethod === 0 ? data : inflateRawSync(data, { maxOutputLength: maxBytes });
    }
  } finally {
    closeSync(descriptor);
  }
}

function bytesAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
}

async function entriesOf(zip: ZipFile): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) {
    const name = entry.fileNameRaw.toString();
    // Some Windows programs write backslashes.
    if (/\.(xml|jar)$/i.test(name)) entries.set(name.replaceAll("\\", "/"), entry);
    if (entries.size > MAX_KEPT_ENTRIES)
      throw new Error(`it has more than ${MAX_KEPT_ENTRIES} XML files and jars`);
  }
  return entries;
}
