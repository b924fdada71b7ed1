import { clsx } from "clsx";
import {
  type KeyboardEvent,
  type MouseEvent,
  type PointerEvent,
  type ReactNode,
  useRef,
  useState,
} from "react";
import type { Bounds, ComponentInfo, Point } from "@/server/plugins/inspector/schemas";
import type { Components } from "../components/use-components";
import type { LiveFrame } from "../use-live-page";
import { showError } from "../use-pages";
import { Dropdown } from "./dropdown";
import { Box, Tag } from "./overlay";
import { useRemote } from "./use-remote";

export type Mode = "pick" | "use" | "crop";

/** A press that moves less than this many pixels of the screen is a click. */
const DRAG_PX = 6;
const LINE_PX = 16;
const MODIFIER_KEYS = new Set([
  "Control",
  "Shift",
  "Alt",
  "AltGraph",
  "Meta",
  "CapsLock",
  "Dead",
  "Unidentified",
]);

const LABELS: Record<Mode, string> = {
  pick: "The live page. Click to pick a component, or use the tree.",
  use: "The live page. Clicks and keys go to it, except Tab, which leaves it.",
  crop: "The live page. Drag to choose an area, or type its size below.",
};

interface SurfaceProps {
  pageId: string;
  frame: LiveFrame;
  mode: Mode;
  components: Components;
  hovered?: ComponentInfo;
  onHover: (component: ComponentInfo | undefined) => void;
  crop?: Bounds;
  onCrop: (area: Bounds) => void;
}

/** The picture, as large as fits, with what is drawn over it and what the mouse and the keys do on it. */
export function Surface(props: SurfaceProps): ReactNode {
  const { pageId, frame, mode, components, hovered, onHover, crop, onCrop } = props;
  const [dropdownId, setDropdownId] = useState<string>();
  const remote = useRemote(pageId, setDropdownId);
  const picture = useRef<HTMLDivElement>(null);
  const press = useRef<{ start: Point; last: Point; screen: Point; hasMoved: boolean }>(undefined);

  const pointOf = ({ clientX, clientY, currentTarget }: MouseEvent): Point => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const along = (share: number, side: number): number => Math.round(Math.min(Math.max(share, 0), 1) * side);
    return {
      x: frame.x + along((clientX - left) / width, frame.width),
      y: frame.y + along((clientY - top) / height, frame.height),
    };
  };
  const hover = (point?: Point): void =>
    remote.hover(point, (lineage) => onHover(components.nearestShown(lineage)));

  const onPointerDown = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const start = pointOf(event);
    press.current = { start, last: start, screen: { x: event.clientX, y: event.clientY }, hasMoved: false };
  };

  const onPointerMove = (event: PointerEvent): void => {
    const point = pointOf(event);
    const drag = event.buttons === 1 ? press.current : undefined;
    if (!drag) return mode === "pick" ? hover(point) : undefined;
    drag.hasMoved ||= Math.hypot(event.clientX - drag.screen.x, event.clientY - drag.screen.y) > DRAG_PX;
    if (!drag.hasMoved) return;
    if (mode === "crop") onCrop(between(drag.start, point));
    else if (event.pointerType === "touch")
      remote.scroll(drag.start, { x: drag.last.x - point.x, y: drag.last.y - point.y });
    drag.last = point;
  };

  const onClick = (event: MouseEvent): void => {
    if (press.current?.hasMoved) return;
    if (mode === "use") remote.click(pointOf(event), "left", event.detail);
    if (mode === "pick") remote.lineageAt(pointOf(event)).then(components.pick).catch(showError);
  };

  const onContextMenu = (event: MouseEvent): void => {
    if (mode !== "use") return;
    event.preventDefault();
    remote.click(pointOf(event), "right");
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
    const isCommand = (ctrlKey || metaKey) && !event.getModifierState("AltGraph");
    // A paste comes as an event of its own, with this machine's clipboard.
    if (mode !== "use" || key === "Tab" || MODIFIER_KEYS.has(key) || (isCommand && key === "v")) return;
    event.preventDefault();
    if (key.length === 1 && !isCommand) return remote.type(key);
    remote.press(
      [isCommand && "ControlOrMeta", altKey && "Alt", shiftKey && "Shift", key].filter(Boolean).join("+"),
    );
  };

  const closeDropdown = (id: string, index?: number): void => {
    setDropdownId(undefined);
    if (index === undefined) remote.press("Escape");
    else remote.choose(id, index);
  };

  const { selected, matches = [] } = components;
  return (
    <div className="flex min-h-0 grow items-start justify-center bg-frame p-3 [container-type:size] md:items-center">
      <div
        style={{
          aspectRatio: frame.width / frame.height,
          width: `min(${frame.width}px, 100cqw, ${(100 * frame.width) / frame.height}cqh)`,
        }}
        className="relative"
      >
        {/* oxlint-disable jsx-a11y/no-noninteractive-tabindex -- An application takes the mouse and the keys itself. */}
        <div
          ref={picture}
          role="application"
          aria-label={LABELS[mode]}
          tabIndex={0}
          {...{ onPointerDown, onPointerMove, onClick, onContextMenu, onKeyDown }}
          onPointerLeave={() => hover()}
          onPaste={(event) => mode === "use" && remote.type(event.clipboardData.getData("text/plain"))}
          onWheel={(event) => {
            const unit = event.deltaMode === 0 ? 1 : LINE_PX;
            if (!event.ctrlKey)
              remote.scroll(pointOf(event), { x: event.deltaX * unit, y: event.deltaY * unit });
          }}
          className={clsx(
            "absolute inset-0 touch-pinch-zoom overflow-hidden rounded-sm shadow-md ring-1 ring-line-strong outline-offset-2 select-none *:pointer-events-none",
            mode !== "use" && "cursor-crosshair",
          )}
        >
          <img src={frame.picture} alt="" className="size-full" />
          {matches.map(({ id, bounds }) => (
            <Box key={id} look="match" bounds={bounds} viewport={frame} />
          ))}
          {selected?.visible && mode === "pick" && (
            <Box look="selected" bounds={selected.bounds} viewport={frame} />
          )}
          {hovered?.visible && <Box look="hovered" bounds={hovered.bounds} viewport={frame} />}
          {hovered?.visible && <Tag component={hovered} viewport={frame} />}
          {crop && <Box look="crop" bounds={crop} viewport={frame} />}
        </div>
        {/* oxlint-enable jsx-a11y/no-noninteractive-tabindex */}
        {dropdownId && (
          <Dropdown
            key={dropdownId}
            pageId={pageId}
            componentId={dropdownId}
            viewport={frame}
            onClose={(index) => closeDropdown(dropdownId, index)}
            onClosed={() => picture.current?.focus()}
          />
        )}
      </div>
    </div>
  );
}

function between(a: Point, b: Point): Bounds {
  const [width, height] = [Math.max(1, Math.abs(a.x - b.x)), Math.max(1, Math.abs(a.y - b.y))];
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width, height };
}
