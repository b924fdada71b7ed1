import { ChevronRight, Gauge, Inbox, Plus, SearchX, SquareTerminal, TextSearch } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { describeProject } from "@/shared/project-label";
import { useMay } from "../api/caller";
import { Overview } from "../overview/deferred-overview";
import { runCommand } from "../shell/commands";
import { ListFilter, MAX_FILTER_LENGTH } from "../shell/list-filter";
import { isNarrowed, ProjectFilter, useProjectFilter } from "../shell/project-filter";
import { Button, PlainButton } from "../ui/button";
import { IconButton } from "../ui/icon-button";
import { EmptyList } from "../ui/list-detail";
import { Segmented } from "../ui/segmented";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { Tooltip } from "../ui/tooltip";
import { useDebounced } from "../ui/use-debounced";
import { useMediaQuery, WIDE_SCREEN } from "../ui/use-media-query";
import { ViewHeader } from "../ui/view-header";
import { RunList } from "./run-list";
import { useOverviewPane } from "./selection";
import { type Runs, type Show, SHOW_OPTIONS, useRuns } from "./use-runs";

const FILTERS = {
  q: parseAsString.withDefault(""),
  show: parseAsStringLiteral(Object.keys(SHOW_OPTIONS) as Show[]).withDefault("all"),
};

export function RunListPane(): ReactNode {
  const [{ q: query, show }, setFilters] = useQueryStates(FILTERS);
  const settledQuery = useDebounced(query.trim().slice(0, MAX_FILTER_LENGTH));
  const [project, setProject] = useProjectFilter();
  const runs = useRuns(show, settledQuery, project);
  // The other projects stay on offer while one is chosen. Until then this is the same query.
  const { alive, past } = useRuns(show, settledQuery);
  const may = useMay();
  const hasRuns = runs.alive.length + runs.past.length > 0;
  const filtered = settledQuery !== "" || show !== "all" || isNarrowed(project);
  const clear = (): void => {
    void setFilters(null);
    setProject({});
  };
  // Until something has run, the overview's next step is the one thing that stands out.
  const isNew = !hasRuns && !filtered;

  return (
    <div className="flex h-full flex-col bg-panel">
      <ViewHeader title="Processes">
        <IconButton
          icon={TextSearch}
          label="Search all output"
          shortcut="S"
          onClick={() => runCommand("output.search")}
        />
        {may("launch_process") && (
          <>
            <Tooltip label="New terminal" shortcut="T">
              <Button
                variant="ghost"
                icon={SquareTerminal}
                aria-label="New terminal"
                onClick={() => runCommand("process.terminal")}
              >
                Terminal
              </Button>
            </Tooltip>
            <Tooltip label="Launch a process" shortcut="N">
              <Button
                variant={isNew ? "secondary" : "primary"}
                icon={Plus}
                onClick={() => runCommand("process.launch")}
              >
                Launch
              </Button>
            </Tooltip>
          </>
        )}
      </ViewHeader>
      <search className="flex flex-col gap-1.5 border-b px-3 pb-2.25">
        <ListFilter
          label="Filter runs"
          placeholder="Filter by name, command or owner"
          value={query}
          onChange={(q) => void setFilters({ q })}
        />
        <Segmented
          label="Show"
          value={show}
          options={SHOW_OPTIONS}
          onChange={(next) => void setFilters({ show: next })}
        />
        <ProjectFilter among={[...alive, ...past]} />
      </search>
      {!isNew && <OverviewRow />}
      <div className="min-h-0 grow">
        {hasRuns ? (
          <RunList key={`${show} ${settledQuery} ${describeProject(project)}`} runs={runs} />
        ) : (
          <NoRuns runs={runs} filtered={filtered} onClear={clear} />
        )}
      </div>
    </div>
  );
}

/** A narrow screen's way to the pane that a wide one has beside the list. */
function OverviewRow(): ReactNode {
  const [, showOverview] = useOverviewPane();
  return (
    <PlainButton
      onClick={() => showOverview(true)}
      className="flex h-10 shrink-0 cursor-pointer items-center gap-2 border-b px-3.5 font-medium hover:bg-hover md:hidden"
    >
      <Gauge className="size-3.5 text-muted" />
      Overview of this box
      <ChevronRight className="ml-auto size-3.5 text-muted" />
    </PlainButton>
  );
}

function NoRuns({
  runs,
  filtered,
  onClear,
}: {
  runs: Runs;
  filtered: boolean;
  onClear: () => void;
}): ReactNode {
  const may = useMay();
  // A narrow screen has no second pane for the overview.
  const isWide = useMediaQuery(WIDE_SCREEN);
  if (runs.error)
    return <ErrorState title="The runs could not be listed" error={runs.error} onRetry={runs.retry} />;
  if (runs.loading) return <LoadingState label="Loading runs…" />;
  if (!filtered) {
    if (!isWide) return <Overview />;
    return (
      <EmptyList
        icon={Inbox}
        title="No runs yet"
        description={
          may("launch_process")
            ? "What you and your agents launch appears here. It keeps running when you close this tab."
            : "What your team and its agents launch appears here."
        }
      />
    );
  }
  return (
    <EmptyState icon={SearchX} title="No runs match" description="Try other words, or show all runs.">
      <Button onClick={onClear}>Clear filters</Button>
    </EmptyState>
  );
}
