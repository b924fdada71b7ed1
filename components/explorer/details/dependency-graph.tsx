import { clsx } from "clsx";
import { Unlink } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../ui/format";
import { Graph, type GraphEdge, type GraphNode } from "../../ui/graph/graph";
import { Segmented } from "../../ui/segmented";
import { EmptyState } from "../../ui/states";
import { LookIcon, lookOfDependency } from "../icons";
import { isBroken, type Dependency, type Plugin, remarksOn } from "../outline";
import { TargetLink, usePlace } from "../place";

const NODE_SIZE = { width: 208, height: 40 };
/** A platform plugin is needed by hundreds, and a drawing of them all says nothing. */
const MAX_NODES_EACH_WAY = 30;
const REACHES = { direct: "Direct", indirect: "Indirect too" };

export function DependencyGraph({ plugin }: { plugin: Plugin }): ReactNode {
  const { place, go } = usePlace();
  const { dependencies, edges, leftOut } = neighbourhood(plugin, place.indirect);
  if (edges.length === 0) {
    return (
      <EmptyState
        icon={Unlink}
        title="It stands alone"
        description="It needs no other plugin, and none needs it."
      />
    );
  }
  const nodes = dependencies.map((dependency): GraphNode => ({
    id: dependency.id,
    ...NODE_SIZE,
    content: <Card dependency={dependency} isCentre={dependency.plugin === plugin} />,
  }));
  return (
    <div className="flex h-full flex-col">
      <div className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b bg-panel px-4 py-1 text-xs text-muted">
        <Segmented
          label="Dependencies to draw"
          value={place.indirect ? "indirect" : "direct"}
          options={REACHES}
          onChange={(reach) => go({ indirect: reach === "indirect" })}
        />
        <span className="grow">
          {place.indirect
            ? "The shortest required chain to each plugin."
            : "An arrow points to what is needed."}{" "}
          Dashed is optional.
        </span>
        {leftOut > 0 && (
          <span className="text-warning">{formatCount(leftOut, "more plugin")} in the tree only</span>
        )}
      </div>
      <div className="min-h-0 grow">
        <Graph label="Dependency graph" nodes={nodes} edges={edges} centreId={plugin.info.id} />
      </div>
    </div>
  );
}

/**
 * What a plugin needs and what needs it, the nearest first. Further out, only required dependencies count and
 * each plugin is reached one way: with every dependency, a real IDE is a tangle.
 */
function neighbourhood(
  centre: Plugin,
  indirect: boolean,
): { dependencies: Dependency[]; edges: GraphEdge[]; leftOut: number } {
  const { id } = centre.info;
  const drawn = new Map<string, Dependency>([
    [id, { id, plugin: centre, optional: false, isMissing: false }],
  ]);
  const edges = new Map<string, GraphEdge>();
  const reached = new Set([id]);
  for (const direction of ["dependencies", "dependents"] as const) {
    const limit = drawn.size + MAX_NODES_EACH_WAY;
    const queue = new Set([centre]);
    for (const plugin of queue) {
      for (const dependency of plugin[direction]) {
        const isDirect = plugin === centre;
        if (!isDirect && (dependency.optional || (reached.has(dependency.id) && dependency.id !== id)))
          continue;
        reached.add(dependency.id);
        if (indirect && dependency.plugin && !dependency.optional) queue.add(dependency.plugin);
        if (!drawn.has(dependency.id) && drawn.size < limit) drawn.set(dependency.id, dependency);
        const [from, to] =
          direction === "dependencies" ? [plugin.info.id, dependency.id] : [dependency.id, plugin.info.id];
        edges.set(`${from}\n${to}`, { from, to, dashed: dependency.optional });
      }
    }
  }
  return {
    dependencies: [...drawn.values()],
    edges: [...edges.values()],
    leftOut: reached.size - drawn.size,
  };
}

function Card({ dependency, isCentre }: { dependency: Dependency; isCentre: boolean }): ReactNode {
  const { id, plugin } = dependency;
  const className = clsx(
    "flex h-full items-center gap-2 rounded-md border px-2.5 text-xs",
    isCentre
      ? "border-accent bg-selected"
      : isBroken(dependency)
        ? "border-danger bg-raised"
        : "border-line-strong bg-raised",
    !plugin && "border-dashed",
  );
  const content = (
    <>
      <LookIcon look={lookOfDependency(dependency)} />
      <span className="min-w-0 *:block *:truncate">
        <span className="font-medium">{plugin?.info.name ?? id}</span>{" "}
        <span className="text-[11px] text-muted">
          {plugin ? plugin.info.name !== id && id : remarksOn(dependency)}
        </span>
      </span>
    </>
  );
  return plugin && !isCentre ? (
    <TargetLink to={{ plugin: id }} title={id} className={`${className} hover:border-accent`}>
      {content}
    </TargetLink>
  ) : (
    <div title={id} className={className}>
      {content}
    </div>
  );
}
