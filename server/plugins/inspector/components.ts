/** Joins what the probes of a page's frames say into one tree, with one set of coordinates. */
import { boundsInPage, type Frames, type Place, tolerating } from "./frames";
import type { ComponentInfo, ComponentProperties, Matches, Point } from "./schemas";
import type { Paging, PropertyQuery, Tree, TreeQuery } from "./target";

function placed(place: Place, component: ComponentInfo): ComponentInfo {
  const visible = component.visible && place.visible;
  return { ...component, visible, bounds: boundsInPage(place, component.bounds) };
}

export async function readTree(frames: Frames, query: TreeQuery): Promise<Tree> {
  const warnings: string[] = [];
  const byId = new Map<string, ComponentInfo>();
  let truncated = false;

  const read = async (place: Place, part: TreeQuery): Promise<string[]> => {
    const [tree, inner] = await Promise.all([
      frames.ask(place.frame, "tree", part),
      frames.placesIn(place, query.includeInvisible),
    ]);
    truncated ||= tree.truncated;
    for (const node of tree.nodes) byId.set(node.id, placed(place, node));
    const whole = { ...query, rootId: undefined, rootSelector: undefined };
    await Promise.all(
      inner.map(async (child) => {
        const host = byId.get(child.hostId ?? "");
        if (host) host.children = (await tolerating(child, warnings, read(child, whole))) ?? [];
      }),
    );
    return tree.rootIds;
  };

  const start = query.rootId ? await frames.placeOf(frames.frameOf(query.rootId)) : frames.main;
  const root_ids = query.rootSelector
    ? (await frames.readAll(query.includeInvisible, warnings, (place) => read(place, query))).flat()
    : await read(start, query);
  const { nodes, isWhole } = breadthFirst(byId, root_ids, query);
  return { nodes, root_ids, truncated: truncated || !isWhole, warnings };
}

function breadthFirst(
  byId: Map<string, ComponentInfo>,
  rootIds: string[],
  { maxDepth, maxNodes }: TreeQuery,
): { nodes: ComponentInfo[]; isWhole: boolean } {
  const nodes = new Set<ComponentInfo>();
  let level = rootIds.flatMap((id) => byId.get(id) ?? []);
  for (let depth = 0; depth <= maxDepth && level.length > 0; depth += 1) {
    for (const node of level) nodes.add(node);
    level = level.flatMap(({ children }) => children.flatMap((id) => byId.get(id) ?? []));
  }
  return { nodes: [...nodes].slice(0, maxNodes), isWhole: level.length === 0 && nodes.size <= maxNodes };
}

/** `search` gives a frame's first matches, and counts those that it passed over as invisible. */
export async function findInFrames(
  frames: Frames,
  { limit, offset, includeInvisible }: Paging & { includeInvisible: boolean },
  search: (place: Place, limit: number) => Promise<Omit<Matches, "warnings"> & { hidden?: number }>,
): Promise<Matches> {
  const warnings: string[] = [];
  const parts = await frames.readAll(includeInvisible, warnings, async (place) => {
    const found = await search(place, offset + limit);
    return { ...found, matches: found.matches.map((match) => placed(place, match)) };
  });
  const total = parts.reduce((sum, part) => sum + part.total, 0);
  if (total === 0 && parts.some(({ hidden }) => hidden))
    warnings.push("Only invisible components match. Set include_invisible to get them.");
  return { matches: parts.flatMap(({ matches }) => matches).slice(offset, offset + limit), total, warnings };
}

/** The deepest component at a point of the viewport, then its ancestors, out through any frames. */
export async function findAt(
  frames: Frames,
  point: Point,
  warnings: string[],
  place = frames.main,
): Promise<ComponentInfo[]> {
  const local = { x: (point.x - place.x) / place.scale, y: (point.y - place.y) / place.scale };
  const lineage = (await frames.ask(place.frame, "findAt", local)).map((found) => placed(place, found));
  const [deepest] = lineage;
  if (!deepest || !["iframe", "frame", "object"].includes(deepest.class)) return lineage;
  const child = (await frames.placesIn(place, false)).find(({ hostId }) => hostId === deepest.id);
  const inner = child && (await tolerating(child, warnings, findAt(frames, point, warnings, child)));
  return [...(inner ?? []), ...lineage];
}

export async function readProperties(
  frames: Frames,
  id: string,
  query: PropertyQuery,
): Promise<ComponentProperties> {
  const frame = frames.frameOf(id);
  const { component, properties, selectors } = await frames.ask(frame, "properties", { id, ...query });
  const place = await frames.placeOf(frame);
  return {
    component_id: id,
    class_name: component.class,
    bounds: boundsInPage(place, component.bounds),
    properties,
    selectors,
    warnings: place.hostId ? [`The selectors hold inside the frame ${place.hostId}.`] : [],
  };
}

/** Scrolls a component into view. */
export async function reveal(frames: Frames, id: string) {
  const frame = frames.frameOf(id);
  const revealed = await frames.ask(frame, "reveal", { id });
  // The page around a frame from another process scrolls a moment later.
  if (frame.parentFrame()) await frames.ask(frames.main.frame, "settle", { quietMs: 100, maxMs: 100 });
  const place = await frames.placeOf(frame);
  return { ...revealed, place, visible: revealed.visible && place.visible };
}
