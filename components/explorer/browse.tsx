import { SearchX } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { Button } from "../ui/button";
import { ListDetail } from "../ui/list-detail";
import { EmptyState } from "../ui/states";
import { ExtensionDetails } from "./details/extension-details";
import { IdeSummary } from "./details/ide-summary";
import { PluginDetails } from "./details/plugin-details";
import { PointDetails } from "./details/point-details";
import { findExtension, type Outline } from "./outline";
import { keyOfTarget, NO_SELECTION, usePlace } from "./place";
import { TreePane } from "./tree/tree-pane";
import { useExplorerTree } from "./tree/use-explorer-tree";

const TREE_WIDTH = 480;

interface BrowseProps {
  ide: IdeInfo;
  outline: Outline;
}

export function Browse({ ide, outline }: BrowseProps): ReactNode {
  const { place } = usePlace();
  const tree = useExplorerTree(outline);
  return (
    <ListDetail
      id="explorer"
      listWidth={TREE_WIDTH}
      list={<TreePane ide={ide} outline={outline} tree={tree} />}
      detail={
        <section key={keyOfTarget(place)} aria-label="Details" className="flex h-full flex-col">
          <Details ide={ide} outline={outline} />
        </section>
      }
      hasSelection={Boolean(place.plugin ?? place.point)}
    />
  );
}

const Details = memo(function Details({ ide, outline }: BrowseProps): ReactNode {
  const { place, go } = usePlace();
  const gone = (kind: string, name: string): ReactNode => (
    <EmptyState icon={SearchX} title={`No such ${kind}`} description={`“${name}” is not in ${ide.name}.`}>
      <Button onClick={() => go(NO_SELECTION)}>Close</Button>
    </EmptyState>
  );
  if (place.extension) {
    const extension = findExtension(outline, place);
    return extension ? <ExtensionDetails extension={extension} /> : gone("extension", place.extension);
  }
  if (place.point) {
    const point = outline.points.get(place.point);
    return point ? <PointDetails point={point} /> : gone("extension point", place.point);
  }
  if (place.plugin) {
    const plugin = outline.plugins.get(place.plugin);
    return plugin ? <PluginDetails ide={ide} plugin={plugin} /> : gone("plugin", place.plugin);
  }
  return <IdeSummary ide={ide} outline={outline} />;
});
