import { setImmediate } from "node:timers/promises";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Stamps } from "./disk";
import type { DescriptorModel, IdeModel, PluginModel } from "./model";

const FORMAT = 2;
const MAX_SNAPSHOT_MB = 256;

interface Header {
  format: number;
  stamps: Stamps;
  plugins_count: number;
  ide: Omit<IdeModel, "plugins">;
}

export interface Snapshot {
  stamps: Stamps;
  model: IdeModel;
}

/** JSON lines: a header, then a line a plugin, so that the server can take it in between other work. */
export function encodeSnapshot({ stamps, model: { plugins, ...ide } }: Snapshot): Buffer {
  const header: Header = { format: FORMAT, stamps, plugins_count: plugins.length, ide };
  let size = 0;
  const lines = [header, ...plugins].map((record) => {
    const line = Buffer.from(`${JSON.stringify(record)}\n`);
    size += line.length;
    if (size > MAX_SNAPSHOT_MB * 2 ** 20) throw new Error(`Its index is larger than ${MAX_SNAPSHOT_MB} MB.`);
    return line;
  });
  return Buffer.concat(lines);
}

/** Throws if the bytes are damaged, or of another format. */
export async function decodeSnapshot(bytes: Buffer): Promise<Snapshot> {
  let offset = 0;
  const nextRecord = (): unknown => {
    const start = offset;
    offset = bytes.indexOf("\n", start) + 1;
    return JSON.parse(bytes.toString("utf8", start, offset));
  };
  const { format, stamps, plugins_count, ide } = nextRecord() as Header;
  if (format !== FORMAT) throw new Error(`The index has format ${format}.`);
  const plugins: PluginModel[] = [];
  while (plugins.length < plugins_count) {
    plugins.push(nextRecord() as PluginModel);
    await setImmediate();
  }
  return { stamps, model: { ...ide, plugins } };
}

export function packDescriptor(path: string, text: string): DescriptorModel {
  return { path, packed: deflateRawSync(text, { level: 1 }).toString("base64") };
}

export function textOf({ packed }: DescriptorModel): string {
  return inflateRawSync(Buffer.from(packed, "base64")).toString();
}
