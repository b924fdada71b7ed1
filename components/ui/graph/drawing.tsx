import { clsx } from "clsx";
import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type PointerEvent, type ReactNode, useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import { IconButton } from "../icon-button";
import { type Layout, layOut, type Shape } from "./layout";

const ZOOM = { least: 0.2, greatest: 2, step: 1.25, leastReadable: 0.8 };

export interface GraphNode {
  id: string;
  width: number;
  height: number;
  /** Fills a box of that size. It may hold links and buttons. */
  content: ReactNode;
}

export interface GraphEdge {
  from: string;
  to: string;
  dashed?: boolean;
}

export interface GraphProps {
  label: string;
  nodes: GraphNode[];
  /** One whose ends are not both among the nodes is left out. */
  edges: GraphEdge[];
  /** The node to keep in the middle of a graph that is too large to show whole. */
  centreId?: string;
}

export function Drawing({ label, nodes, edges: allEdges, centreId }: GraphProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const arrowId = useId();
  const [zoom, setZoom] = useState(1);
  const [activeId, setActiveId] = useState<string>();

  const places = new Map(nodes.map(({ id }, place) => [id, place]));
  const edges = allEdges.filter(({ from, to }) => places.has(from) && places.has(to));
  // As text, so that a change to a node's content alone moves nothing.
  const shape = JSON.stringify({
    sizes: nodes.map(({ width, height }) => ({ width, height })),
    edges: edges.map(({ from, to }) => [places.get(from), places.get(to)]),
  });
  const layout = useLayout(shape);
  const centre = layout.centres[places.get(centreId ?? "") ?? -1];

  useLayoutEffect(() => setZoom(Math.max(ZOOM.leastReadable, zoomToFit(layout, scroller.current))), [layout]);
  useLayoutEffect(() => {
    const pane = scroller.current;
    if (!pane || !centre) return undefined;
    // It reports the first size too.
    const observer = new ResizeObserver(() =>
      pane.scrollTo(centre.x * zoom - pane.clientWidth / 2, centre.y * zoom - pane.clientHeight / 2),
    );
    observer.observe(pane);
    return () => observer.disconnect();
  }, [centre, zoom]);

  const zoomTo = (next: number): void => setZoom(Math.max(ZOOM.least, Math.min(ZOOM.greatest, next)));
  const pan = ({ buttons, pointerType, movementX, movementY }: PointerEvent): void => {
    if (buttons === 1 && pointerType === "mouse") scroller.current?.scrollBy(-movementX, -movementY);
  };

  const { width, height } = layout;
  return (
    <div className="relative h-full">
      <section
        ref={scroller}
        aria-label={label}
        tabIndex={0}
        onPointerMove={pan}
        className="flex h-full cursor-grab overflow-auto bg-[radial-gradient(var(--color-line)_1px,transparent_1px)] bg-size-[16px_16px] select-none"
      >
        <div className="m-auto shrink-0 overflow-clip" style={{ width: width * zoom, height: height * zoom }}>
          <div className="relative origin-top-left" style={{ width, height, scale: String(zoom) }}>
            <svg aria-hidden width={width} height={height} fill="none" className="absolute">
              <marker
                id={arrowId}
                viewBox="0 0 8 8"
                refX={8}
                refY={4}
                markerWidth={7}
                markerHeight={7}
                markerUnits="userSpaceOnUse"
                orient="auto"
              >
                <path d="M0,0 8,4 0,8z" className="fill-muted" />
              </marker>
              {edges.map(({ from, to, dashed }, place) => (
                <path
                  key={place}
                  d={layout.paths[place]}
                  markerEnd={`url(#${arrowId})`}
                  strokeDasharray={dashed ? "4 3" : undefined}
                  className={clsx(
                    activeId === from || activeId === to ? "stroke-accent stroke-[1.5]" : "stroke-muted/60",
                  )}
                />
              ))}
            </svg>
            {nodes.map(({ id, content, ...size }, place) => (
              <div
                key={id}
                onPointerEnter={() => setActiveId(id)}
                onPointerLeave={() => setActiveId(undefined)}
                style={{ ...size, left: layout.centres[place]?.x, top: layout.centres[place]?.y }}
                className="absolute -translate-1/2 cursor-default"
              >
                {content}
              </div>
            ))}
          </div>
        </div>
      </section>
      <div className="absolute left-4 bottom-4 flex rounded-lg border bg-raised p-0.5 shadow-sm">
        <IconButton icon={ZoomOut} label="Zoom out" repeats onClick={() => zoomTo(zoom / ZOOM.step)} />
        <IconButton icon={ZoomIn} label="Zoom in" repeats onClick={() => zoomTo(zoom * ZOOM.step)} />
        <IconButton icon={Maximize} label="Fit" onClick={() => zoomTo(zoomToFit(layout, scroller.current))} />
      </div>
    </div>
  );
}

function useLayout(shape: string): Layout {
  return useMemo(() => layOut(JSON.parse(shape) as Shape), [shape]);
}

function zoomToFit({ width, height }: Layout, pane: HTMLElement | null): number {
  return pane && width > 0
    ? Math.min(1, pane.offsetWidth / (width + 1), pane.offsetHeight / (height + 1))
    : 1;
}
