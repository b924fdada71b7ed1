import pLimit, { type LimitFunction } from "p-limit";
import { PortholeError } from "../../kernel/errors";
import { reveal } from "./components";
import { boundsInPage } from "./frames";
import type { InspectedPage } from "./page";
import { overlap, requireSize } from "./picture-size";
import type { Bounds, Size } from "./schemas";
import type { Picture, Subject } from "./target";

// Chromium changes the page's metrics for the length of a capture, so two at once would spoil each other.
const queues = new WeakMap<InspectedPage, LimitFunction>();

export function photograph(inspected: InspectedPage, subject: Subject, scale: number): Promise<Picture> {
  const oneAtATime = queues.get(inspected) ?? pLimit(1);
  queues.set(inspected, oneAtATime);
  return oneAtATime(() => capture(inspected, subject, scale));
}

async function capture(inspected: InspectedPage, subject: Subject, scale: number): Promise<Picture> {
  const { session, page } = inspected;
  const isComponent = typeof subject === "object" && "componentId" in subject;
  const wanted = isComponent ? await boundsOfComponent(inspected, subject.componentId) : subject;
  const { cssVisualViewport: view, cssContentSize: content } = await session.send("Page.getLayoutMetrics");
  // The metrics leave the scroll bars out.
  const viewport = {
    x: 0,
    y: 0,
    ...(await page.evaluate(() => ({ width: innerWidth, height: innerHeight }))),
  };
  const whole = {
    x: -view.pageX,
    y: -view.pageY,
    width: Math.max(content.width, viewport.width),
    height: Math.max(content.height, viewport.height),
  };

  const asked = typeof wanted === "object" ? wanted.area : wanted === "full_page" ? whole : viewport;
  const area = overlap(asked, whole);
  if (!area) {
    const place = `${sizeOf(whole)} at ${Math.round(whole.x)}, ${Math.round(whole.y)}`;
    throw new PortholeError(
      "invalid_input",
      `That area lies outside the page, which is ${place} from its viewport of ${sizeOf(viewport)}.`,
    );
  }
  requireSize(area, scale);

  const zoom = view.zoom ?? 1;
  const { data } = await session.send("Page.captureScreenshot", {
    format: "png",
    clip: {
      x: (area.x + view.pageX) * zoom,
      y: (area.y + view.pageY) * zoom,
      width: area.width * zoom,
      height: area.height * zoom,
      scale,
    },
    captureBeyondViewport: !isSameSize(overlap(area, viewport), area),
  });
  const png = Buffer.from(data, "base64");
  const warnings = isSameSize(area, asked)
    ? []
    : [`The area was clipped to the page, from ${sizeOf(asked)} to ${sizeOf(area)}.`];
  // A PNG's header has its size at a fixed place.
  return { png, width: png.readUInt32BE(16), height: png.readUInt32BE(20), warnings };
}

async function boundsOfComponent({ frames }: InspectedPage, id: string): Promise<{ area: Bounds }> {
  const { place, bounds, visible } = await reveal(frames, id);
  if (visible) return { area: boundsInPage(place, bounds) };
  throw new PortholeError("conflict", `The component ${id} is not visible, so there is nothing to capture.`);
}

function sizeOf({ width, height }: Size): string {
  return `${Math.round(width)} × ${Math.round(height)}`;
}

function isSameSize(a: Size | undefined, b: Size): boolean {
  return a !== undefined && Math.abs(a.width - b.width) < 1 && Math.abs(a.height - b.height) < 1;
}
