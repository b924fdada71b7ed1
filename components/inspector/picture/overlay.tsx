import { clsx } from "clsx";
import type { CSSProperties, ReactNode } from "react";
import type { Bounds, ComponentInfo } from "@/server/plugins/inspector/schemas";
import { shortClassOf } from "../components/label";

// The page is not in the dashboard's colour scheme, so these are the same in both.
const LOOKS = {
  match: "bg-[#f5b400]/25 outline-1 outline-[#c98a00]",
  selected: "outline-2 outline-[#505bd4] ring-3 ring-[#ffffff]/70",
  hovered: "bg-[#505bd4]/20 outline-1 outline-[#505bd4]",
  crop: "shadow-[0_0_0_100vmax_#0000008c] outline-1 outline-[#ffffff]",
};

const percent = (part: number, whole: number): string => `${(100 * part) / whole}%`;

/** From the picture's corner, which is not the corner of a program's screen. */
const within = (viewport: Bounds, bounds: Bounds): Bounds => ({
  ...bounds,
  x: bounds.x - viewport.x,
  y: bounds.y - viewport.y,
});

interface BoxProps {
  look: keyof typeof LOOKS;
  bounds: Bounds;
  viewport: Bounds;
}

/** The style that puts something over that part of the picture. */
export function placeIn(viewport: Bounds, bounds: Bounds): CSSProperties {
  const { x, y, width, height } = within(viewport, bounds);
  return {
    left: percent(x, viewport.width),
    top: percent(y, viewport.height),
    width: percent(width, viewport.width),
    height: percent(height, viewport.height),
  };
}

export function Box({ look, bounds, viewport }: BoxProps): ReactNode {
  const style = placeIn(viewport, bounds);
  return <div data-look={look} style={style} className={clsx("absolute -outline-offset-1", LOOKS[look])} />;
}

/** Names a component, on whichever side of it has room. */
export function Tag({ component, viewport }: { component: ComponentInfo; viewport: Bounds }): ReactNode {
  const { x, y, width, height } = within(viewport, component.bounds);
  const isRoomAbove = y > viewport.height * 0.12;
  const isRoomBelow = y + height < viewport.height * 0.88;
  const style: CSSProperties = {
    ...(x < viewport.width * 0.6
      ? { left: percent(Math.max(0, x), viewport.width) }
      : { right: percent(Math.max(0, viewport.width - x - width), viewport.width) }),
    ...(isRoomAbove
      ? { bottom: percent(Math.max(0, viewport.height - y), viewport.height) }
      : { top: percent(Math.max(0, isRoomBelow ? y + height : y), viewport.height) }),
  };
  return (
    <div
      style={style}
      className="absolute my-1 flex max-w-3/5 items-baseline gap-1.5 rounded-md border border-line-strong bg-raised px-1.5 py-0.5 text-xs whitespace-nowrap shadow-md"
    >
      <span className="font-mono text-service-2">{shortClassOf(component)}</span>
      <bdi className="truncate empty:hidden">{component.accessible_name ?? component.text}</bdi>
      <span className="text-muted tabular-nums">
        {width} × {height}
      </span>
    </div>
  );
}
