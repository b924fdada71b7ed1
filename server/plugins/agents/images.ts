import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { IMAGE_LIMIT, imageTypeOf, MAX_IMAGE_BYTES } from "../../../shared/chat-images";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import { unlessMissing } from "./files";
import type { ImageData, StoredImage } from "./schemas";

export interface Upload {
  mimeType: StoredImage["mime_type"];
  bytes: Buffer;
}

/** Refuses what is too large, or is not what it claims to be. */
export function checkImages(images: ImageData[]): Upload[] {
  const uploads = images.map(({ mime_type, data }, at) => {
    const bytes = Buffer.from(data, "base64");
    const found = imageTypeOf(bytes);
    if (found === mime_type) return { mimeType: mime_type, bytes };
    const problem = found ? `is ${found}, not ${mime_type}` : "is not a PNG, JPEG, GIF or WebP file";
    throw new PortholeError("invalid_input", `Image ${at + 1} ${problem}.`);
  });
  if (uploads.reduce((sum, { bytes }) => sum + bytes.length, 0) > MAX_IMAGE_BYTES)
    throw new PortholeError("too_large", IMAGE_LIMIT);
  return uploads;
}

/** The images of one chat's messages, each in a file. */
export class ChatImages {
  constructor(private readonly folder: string) {}

  /** They are kept only if `deliver` succeeds. */
  async saveFor<Result>(
    uploads: Upload[],
    deliver: (images: StoredImage[]) => Promise<Result>,
  ): Promise<Result> {
    const images: StoredImage[] = [];
    try {
      for (const { mimeType, bytes } of uploads) {
        const image = { image_id: newId(), mime_type: mimeType };
        images.push(image);
        await mkdir(this.folder, { recursive: true, mode: 0o700 });
        await writeFile(this.#pathOf(image), bytes, { mode: 0o600, flush: true });
      }
      return await deliver(images);
    } catch (error) {
      await this.remove(images);
      throw error;
    }
  }

  /** One whose file has gone is left out, so that it cannot fail every later turn. */
  async read(images: StoredImage[] = []): Promise<ImageData[]> {
    const found: ImageData[] = [];
    for (const image of images) {
      const data = await readFile(this.#pathOf(image), "base64").catch(unlessMissing);
      if (data !== undefined) found.push({ mime_type: image.mime_type, data });
    }
    return found;
  }

  async remove(images: StoredImage[] = []): Promise<void> {
    for (const image of images) await rm(this.#pathOf(image), { force: true });
  }

  #pathOf({ image_id }: StoredImage): string {
    return join(this.folder, image_id);
  }
}
