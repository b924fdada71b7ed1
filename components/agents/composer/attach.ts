import type { ImageData } from "@/server/plugins/agents/schemas";
import { IMAGE_LIMIT, imageTypeOf, MAX_IMAGE_BYTES, MAX_IMAGES } from "@/shared/chat-images";
import { MEGABYTE } from "@/shared/sizes";

/** A larger image is made smaller, which leaves room for others. Models scale it down anyway. */
const UNTOUCHED_BYTES = MEGABYTE;
const UNTOUCHED_SIDE = 4000;
const SMALLER_SIDES = [2000, 1400, 1000];
const JPEG_QUALITY = 0.9;

/** A file as an image that fits a message beside `others`. What it throws is for the person to read. */
export async function toImage(file: File, others: ImageData[]): Promise<ImageData> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image. Mention other files with @.`);
  });
  const room = others.reduce((left, { data }) => left - (data.length * 3) / 4, MAX_IMAGE_BYTES);
  try {
    for await (const blob of versionsOf(file, bitmap)) {
      const mime_type = imageTypeOf(new Uint8Array(await blob.slice(0, 16).arrayBuffer()));
      if (mime_type && blob.size <= room && others.length < MAX_IMAGES)
        return { mime_type, data: await base64Of(blob) };
    }
  } finally {
    bitmap.close();
  }
  throw new Error(`There is no room for ${file.name}. ${IMAGE_LIMIT}`);
}

/** The best first. */
async function* versionsOf(file: File, bitmap: ImageBitmap): AsyncGenerator<Blob> {
  const longest = Math.max(bitmap.width, bitmap.height);
  if (file.size <= UNTOUCHED_BYTES && longest <= UNTOUCHED_SIDE) yield file;
  for (const side of SMALLER_SIDES) {
    const scaled = (length: number): number => Math.ceil(length * Math.min(1, side / longest));
    const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
    const context = canvas.getContext("2d");
    if (!context) return;
    // JPEG would make what is transparent black.
    Object.assign(context, { fillStyle: "white", imageSmoothingQuality: "high" });
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    yield canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
  }
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve((reader.result as string).replace(/^[^,]*,/, "")));
    reader.addEventListener("error", () => reject(reader.error));
    reader.readAsDataURL(blob);
  });
}
