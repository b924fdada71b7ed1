import type { ReactNode } from "react";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { Kbd } from "../../ui/kbd";
import { lookOfPoint } from "../icons";
import { versionOf } from "../ide-picker";
import type { Outline } from "../outline";
import { TargetLink } from "../place";
import { formatCount } from "../../ui/format";
import { Activations } from "./activation";
import { Body, Entry, List, Mono, Warnings } from "./parts";
import { RunningIdeOffers } from "./running-ide";

const MOST_EXTENDED = 10;

export const COUNTS_MEANING: Record<IdeInfo["counts"], string> = {
  declared: "These counts are declared: they are read from disk, and the IDE need not load all of it.",
  loaded: "These counts are loaded: they come from the running program, and follow it as it changes.",
};

/** What the details pane shows while nothing is selected. */
export function IdeSummary({ ide, outline }: { ide: IdeInfo; outline: Outline }): ReactNode {
  const { plugins, points, extensions } = outline.counts;
  const mostExtended = [...outline.points.values()]
    .filter((point) => point.extensions.length > 0)
    .toSorted((a, b) => b.extensions.length - a.extensions.length)
    .slice(0, MOST_EXTENDED);
  const unlisted = ide.warnings_count - ide.warnings.length;
  return (
    <Body>
      <div className="wrap-anywhere">
        <h2 className="text-[15px] font-semibold">
          {ide.name} <span className="ml-1 text-xs font-normal text-muted">{versionOf(ide)}</span>
        </h2>
        <p className="text-muted">
          <Mono>{ide.pid ? [`pid ${ide.pid}`, ...(ide.window?.folders ?? [])].join(" · ") : ide.path}</Mono>
        </p>
        {ide.extensions_path && (
          <p className="text-muted">
            It runs with the extensions in <Mono>{ide.extensions_path}</Mono>
          </p>
        )}
      </div>
      <div>
        <dl className="flex max-w-xl divide-x rounded-lg border bg-panel">
          {Object.entries({ Plugins: plugins, "Extension points": points, Extensions: extensions }).map(
            ([name, count]) => (
              <div key={name} className="flex-1 px-3 py-2">
                <dt className="text-xs text-muted">{name}</dt>
                <dd className="text-lg font-semibold tabular-nums">{count.toLocaleString()}</dd>
              </div>
            ),
          )}
        </dl>
        <p className="mt-2 text-xs text-muted">{COUNTS_MEANING[ide.counts]}</p>
      </div>
      <RunningIdeOffers ide={ide} />
      <Activations ide={ide} outline={outline} />
      <Warnings warnings={ide.warnings} />
      {unlisted > 0 && (
        <p className="text-muted">The plugins list {formatCount(unlisted, "more warning")}.</p>
      )}
      <List title="Most extended points" items={mostExtended}>
        {(point) => (
          <Entry look={lookOfPoint(point)} note={formatCount(point.extensions.length, "extension")}>
            <TargetLink to={{ point: point.name }}>{point.name}</TargetLink>
          </Entry>
        )}
      </List>
      <p className="mt-auto text-xs text-muted pointer-coarse:hidden">
        <Kbd>/</Kbd> filters and <Kbd>L</Kbd> goes to the tree. There, type to jump to a row, and right-click
        one to copy its id.
      </p>
    </Body>
  );
}
