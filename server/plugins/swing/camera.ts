import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import { type Bounds, bounds, overlap, type Picture, requireSize, type Subject } from "../inspector/plugin";
import type { Jvm } from "../jvm/plugin";
import { reading } from "./components";

const layout = z.object({ active_frame: bounds, all_frames: bounds, screen: bounds });

const painting = z.object({
  digest: z.string(),
  png: z.string().optional(),
  width: z.int(),
  height: z.int(),
  warnings: z.array(z.string()),
});

interface Framing {
  area: Bounds;
  /** A component, which is painted by itself. */
  id?: string;
  /** Leaves out the other frames and their dialogs. */
  only_active?: boolean;
  warnings?: string[];
}

export const layoutOf = (jvm: Jvm, signal?: AbortSignal) => jvm.ask("swing.layout", {}, layout, { signal });

export function paint(
  jvm: Jvm,
  { area, id, only_active }: Framing,
  options: { scale: number; known_digest?: string },
  signal?: AbortSignal,
) {
  return jvm.ask("swing.paint", { ...area, id, only_active, ...options }, painting, { signal });
}

export async function photograph(
  jvm: Jvm,
  subject: Subject,
  scale: number,
  signal: AbortSignal,
): Promise<Picture> {
  const framing = await frame(jvm, subject, signal);
  requireSize(framing.area, scale);
  const { png = "", width, height, warnings } = await paint(jvm, framing, { scale }, signal);
  return {
    png: Buffer.from(png, "base64"),
    width,
    height,
    warnings: [...(framing.warnings ?? []), ...warnings],
  };
}

async function frame(jvm: Jvm, subject: Subject, signal: AbortSignal): Promise<Framing> {
  if (typeof subject === "object" && "componentId" in subject) {
    const id = subject.componentId;
    const { nodes } = await jvm.ask("swing.tree", { root_id: id, max_depth: 0, max_nodes: 1 }, reading, {
      signal,
    });
    const area = nodes[0]?.visible ? nodes[0].bounds : undefined;
    if (area && area.width > 0 && area.height > 0) return { area, id };
    throw new PortholeError(
      "conflict",
      `The component ${id} is not visible, so there is nothing to capture.`,
    );
  }
  const areas = await layoutOf(jvm, signal);
  if (subject === "full_page") return { area: areas.all_frames };
  if (typeof subject === "string") return { area: areas[subject], only_active: subject === "active_frame" };

  const only_active = subject.space === "frame";
  const whole = only_active ? areas.active_frame : areas.all_frames;
  const corner = only_active ? whole : { x: 0, y: 0 };
  const asked = {
    x: Math.round(corner.x + subject.area.x),
    y: Math.round(corner.y + subject.area.y),
    width: Math.round(subject.area.width),
    height: Math.round(subject.area.height),
  };
  const area = overlap(asked, whole);
  const what = only_active ? "the active frame" : "the program's windows";
  if (!area) {
    const place = `${whole.width} × ${whole.height} at ${whole.x}, ${whole.y} on the screen`;
    throw new PortholeError("invalid_input", `That area lies outside ${what}: ${place}.`);
  }
  const isClipped = area.width < asked.width || area.height < asked.height;
  return { area, only_active, warnings: isClipped ? [`The area was clipped to ${what}.`] : [] };
}
