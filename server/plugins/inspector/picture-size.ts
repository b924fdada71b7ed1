import { PortholeError } from "../../kernel/errors";
import type { Bounds, Size } from "./schemas";

const MAX_SIDE = 16_384;
const MAX_PIXELS = 32_000_000;

export function requireSize({ width, height }: Size, scale: number): void {
  const [wide, high] = [width * scale, height * scale];
  const size = `The picture would be ${Math.floor(wide)} × ${Math.floor(high)} pixels.`;
  if (Math.min(wide, high) < 1) throw new PortholeError("invalid_input", `${size} Raise the scale.`);
  if (Math.max(wide, high) > MAX_SIDE || wide * high > MAX_PIXELS) {
    const limit = `The limits are ${MAX_SIDE} a side and ${MAX_PIXELS / 1e6} million in all.`;
    throw new PortholeError("too_large", `${size} ${limit} Lower the scale, or capture a part.`);
  }
}

export function overlap(a: Bounds, b: Bounds): Bounds | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}
