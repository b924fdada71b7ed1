/** Joins what the probes of a page's frames say into one tree, with one set of coordinates. */
import { isNavigation } from "./failures";
import { boundsInPage, type Frames, type Place } from "./frames";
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
        if (host) host.children = (await frames.tolerating(child, warnings, read(child, whole))) ?? [];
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

/** `search` gives a page of a frame's matches, and counts those that it passed over as invisible. */
export async function findInFrames(
  frames: Frames,
  { limit, offset, includeInvisible }: Paging & { includeInvisible: boolean },
  search: (place: Place, paging: Paging) => Promise<Omit<Matches, "warnings"> & { hidden?: number }>,
): Promise<Matches> {
  const warnings: string[] = [];
  const parts = await frames.readAll(includeInvisible, warnings, async (place) => {
    // Where a frame's matches start among the page's is known only once those before it are counted.
    const start = place.hostId ? 0 : offset;
    return { place, start, ...(await search(place, { offset: start, limit })) };
  });

  const matches: ComponentInfo[] = [];
  let total = 0;
  for (const { place, start, ...part } of parts) {
    const wanted = { offset: Math.max(0, offset - total), limit: limit - matches.length };
    total += part.total;
    if (wanted.limit === 0 || wanted.offset >= part.total) continue;
    const page =
      wanted.offset === start ? part : await frames.tolerating(place, warnings, search(place, wanted));
    matches.push(...(page?.matches ?? []).slice(0, wanted.limit).map((match) => placed(place, match)));
  }
  if (total === 0 && parts.some(({ hidden }) => hidden))
    warnings.push("Only invisible components match. Set include_invisible to get them.");
  return { matches, total, warnings };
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
  const inner = child && (await frames.tolerating(child, warnings, findAt(frames, point, warnings, child)));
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
    lineage: query.includeLineage ? await readLineage(frames, place, id) : undefined,
    warnings: place.hostId ? [`The selectors hold inside the frame ${place.hostId}.`] : [],
  };
}

/** The component, then its ancestors, out through any frames. */
async function readLineage(frames: Frames, place: Place, id: string): Promise<ComponentInfo[]> {
  const own = (await frames.ask(place.frame, "lineage", { id })).map((found) => placed(place, found));
  const parent = place.frame.parentFrame();
  if (!parent || !place.hostId) return own;
  return [...own, ...(await readLineage(frames, await frames.placeOf(parent), place.hostId))];
}

/** The select whose list the browser has open, which it draws outside the page. */
export async function openDropdownIn(frames: Frames, place = frames.main): Promise<string | undefined> {
  try {
    const focused = await frames.ask(place.frame, "focused", undefined);
    if (!focused?.isFrame) return focused?.isOpenDropdown ? focused.id : undefined;
    const child = (await frames.placesIn(place, false)).find(({ hostId }) => hostId === focused.id);
    return child && (await frames.tolerating(child, [], openDropdownIn(frames, child)));
  } catch (error) {
    if (isNavigation(error)) return undefined;
    throw error;
  }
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
