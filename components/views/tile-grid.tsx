import { skipToken, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Maximize2 } from "lucide-react";
import type { ReactNode } from "react";
import type { ViewInfo } from "@/server/plugins/sharing/schemas";
import { errorCode } from "../api/client";
import { useClient } from "../api/provider";
import { RunCharts } from "../monitor/run-charts";
import { runTitle, StatusIcon, statusLook } from "../processes/run-status";
import { PalettePart } from "../shell/in-palette";
import { Link } from "../shell/navigation";
import { deferred } from "../ui/deferred";
import { buttonClass } from "../ui/button-class";
import { ProjectTag } from "../ui/project-tag";
import { revealBidi } from "../ui/reveal";
import { LoadingState } from "../ui/states";
import { Tooltip } from "../ui/tooltip";

export type ShownTile = ViewInfo["tiles"][number];

/** What a tile follows. It stays the same when the tile moves on to another run. */
export function subjectOf({ process_id, name, project, stack_id, service }: ShownTile): string {
  return JSON.stringify([process_id, name, project, stack_id, service]);
}

const TileTerminal = deferred(async () => (await import("./tile-terminal")).TileTerminal);

interface TileGridProps {
  tiles: ShownTile[];
  /** Takes the place of a tile's Open link. */
  controls?: (index: number) => ReactNode;
}

export function TileGrid({ tiles, controls }: TileGridProps): ReactNode {
  // A tile keeps its key when it is moved, and so its connection and the focus.
  const subjects = tiles.map((tile) => `${tile.kind} ${subjectOf(tile)}`);
  const keyAt = (index: number): string =>
    `${subjects[index]} ${subjects.slice(0, index).filter((subject) => subject === subjects[index]).length}`;
  return (
    <div className="@container h-full overflow-y-auto bg-panel">
      <div className="grid min-h-full auto-rows-[minmax(20rem,1fr)] grid-cols-1 gap-2 p-2 @3xl:grid-cols-2">
        {tiles.map((tile, index) => (
          <Tile key={keyAt(index)} tile={tile} controls={controls?.(index)} />
        ))}
      </div>
    </div>
  );
}

function Tile({ tile, controls }: { tile: ShownTile; controls: ReactNode }): ReactNode {
  const { tools, urls } = useClient();
  const id = tile.current_process_id;
  const { data: run, error } = useQuery(tools.get_process.queryOptions(id ? { process_id: id } : skipToken));
  const title = revealBidi(tile.service ?? tile.name ?? (run ? runTitle(run) : "A run"));
  const isChart = tile.kind === "chart";
  const where = tile.project ? ` in ${revealBidi(tile.project)}` : "";
  const failure = errorCode(error) === "not_found" ? "This run has been removed." : error?.message;

  return (
    <section
      aria-label={`${title}, ${tile.kind}`}
      className={clsx(
        "flex flex-col overflow-hidden rounded-lg border bg-canvas only:col-span-full",
        tile.wide && "col-span-full",
      )}
    >
      <PalettePart name={title}>
        <header className="flex min-h-8 shrink-0 items-center gap-2 border-b pr-0.5 pl-3">
          {run && <StatusIcon run={run} />}
          <h3 className="truncate font-medium">{title}</h3>
          {run && <ProjectTag of={run} />}
          <span className="mr-auto shrink-0 text-xs text-muted">{run && statusLook(run).label}</span>
          {controls ??
            (run && (
              <Tooltip label="Open the run">
                <Link
                  href={urls.runPath(run.process_id)}

                  aria-label="Open the run"
                  className={buttonClass("icon")}
                >
                  <Maximize2 />
                </Link>
              </Tooltip>
            ))}
        </header>
      </PalettePart>
      <div className="relative grow">
        {run && !isChart && <TileTerminal key={id} run={run} />}
        {run && isChart && (
          <div className="absolute inset-0">
            <RunCharts key={id} run={run} isTile />
          </div>
        )}
        {!run && id && !failure && <LoadingState label="Loading the run…" />}
        {!run && (!id || failure) && (
          <p className="flex h-full items-center justify-center p-6 text-center wrap-anywhere text-muted">
            {failure ?? `It has not run yet${where}, and appears here when it starts.`}
          </p>
        )}
      </div>
    </section>
  );
}
