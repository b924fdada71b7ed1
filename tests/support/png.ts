import { inflateSync } from "node:zlib";

/** One pixel, as `agent_send` takes it. */
export const PIXEL = {
  mime_type: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
};

/** No PNG filter changes the first pixel of the first row. */
export function firstPixel({ content: [{ data }] }) {
  const png = Buffer.from(data, "base64");
  const chunks: Buffer[] = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      chunks.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  return inflateSync(Buffer.concat(chunks)).toString("hex", 1, 4);
}
