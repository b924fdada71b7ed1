import { MEGABYTE } from "./sizes";

/** Those that every model API takes. None of them can hold a script, as SVG can. */
export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;
export type ImageType = (typeof IMAGE_TYPES)[number];

export const MAX_IMAGES = 10;
/** Of one message's images together. In base64, and with the longest text, they fit a request's 4 MB. */
export const MAX_IMAGE_BYTES = 2.5 * MEGABYTE;
export const IMAGE_LIMIT = `A message may have ${MAX_IMAGES} images, of ${MAX_IMAGE_BYTES / MEGABYTE} MB together.`;

const SIGNATURES: Record<ImageType, RegExp> = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
};

/** What an image's first bytes say that it is. */
export function imageTypeOf(bytes: Uint8Array): ImageType | undefined {
  const start = Array.from(bytes.subarray(0, 12), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return IMAGE_TYPES.find((type) => SIGNATURES[type].test(start));
}
