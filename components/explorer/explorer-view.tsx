"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { toast } from "sonner";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { EditorState } from "../editors/editor-state";
import { ProgramProcesses } from "../ides/health-processes";
import { useCommands } from "../shell/commands";
import { IconButton } from "../ui/icon-button";
import { Segmented } from "../ui/segmented";
import { ErrorState, LoadingState } from "../ui/states";
import { AttachedActions, AttachedHealth } from "./attached";
import { Browse } from "./browse";
import { FilterProvider } from "./filter";
import { Gone } from "./gone";
import { IdePicker } from "./ide-picker";
import { Indexing, Progress } from "./indexing";
import { crossReference } from "./outline";
import { type Place, PlaceProvider, RUNNING_VIEWS, usePlace, VIEWS } from "./place";
import { Check } from "./reports/check";
import { Compare } from "./reports/compare";
import { useFollow } from "./use-follow";

export function ExplorerView(): ReactNode {
  return (
    <PlaceProvider>
      <FilterProvider>
        <Explorer />
      </FilterProvider>
    </PlaceProvider>
  );
}

function Explorer(): ReactNode {
  const { tools } = useClient();
  const may = useMay();
  const { place, go } = usePlace();
  // IDEs are installed with no event to say so, and listing them is what makes the server look.
  const { data, error, refetch } = useQuery(
    tools.arch_list_ides.queryOptions({}, { refetchOnMount: "always" }),
  );
  const ide = place.pid ? undefined : data?.ides.find(({ ide_id }) => ide_id === place.ide);
  const views = useViews(ide);
  useFollow(ide);
  const [last, setLast] = useState(ide);
  if (ide && ide !== last) setLast(ide);

  const content = (): ReactNode => {
    if (place.pid) return <ProgramProcesses key={place.pid} pid={place.pid} />;
    if (ide && data) return <IdeContent key={ide.ide_id} ide={ide} ides={data.ides} />;
    if (error) return <ErrorState title="The IDEs could not be listed" error={error} onRetry={refetch} />;
    if (!data) return <LoadingState label="Looking for IDEs…" />;
    return <Gone last={last?.ide_id === place.ide ? last : undefined} ides={data.ides} />;
  };

  return (
    <div className="flex h-full flex-col">
      <header className="flex shrink-0 flex-wrap items-center gap-1.5 border-b bg-panel px-3 py-2">
        <h1 className="mr-2 font-semibold max-sm:sr-only">Explorer</h1>
        <IdePicker ide={ide} ides={data?.ides ?? []} />
        {ide && may("arch_refresh_ide") && <Refresh ide={ide} />}
        <div hidden={Boolean(place.pid)} className="max-sm:w-full sm:ml-2">
          <Segmented
            label="View"
            value={viewOf(views, place.view)}
            options={views as typeof RUNNING_VIEWS}
            onChange={(view) => go({ view, q: "" })}
          />
        </div>
        {ide?.state === "indexing" && ide.revision > 0 && (
          <div className="ml-auto">
            <Progress ide={ide} className="w-32" />
          </div>
        )}
        {ide?.pid && <AttachedActions ide={ide} />}
      </header>
      <div className="min-h-0 grow">{content()}</div>
    </div>
  );
}

/** Only a running IDE has a health, and only operators may see its editor. */
function useViews(ide: IdeInfo | undefined): Partial<typeof RUNNING_VIEWS> {
  const mayRead = useMay()("editor_list_tabs");
  if (!ide?.pid) return VIEWS;
  const { editor: _editor, ...others } = RUNNING_VIEWS;
  return mayRead && ide.kind !== "jvm" ? RUNNING_VIEWS : others;
}

function viewOf(views: Partial<typeof RUNNING_VIEWS>, view: Place["view"]): Place["view"] {
  return view in views ? view : "browse";
}

function Refresh({ ide }: { ide: IdeInfo }): ReactNode {
  const { tools } = useClient();
  const { mutate, isPending } = useMutation(
    tools.arch_refresh_ide.mutationOptions({
      onSuccess: ({ name }) => void toast.success(`${name} is up to date`, { id: "ide.refresh" }),
      onError: ({ message }) => void toast.error(message, { id: "ide.refresh" }),
    }),
  );
  const run = (): void => {
    if (!isPending) mutate({ ide_id: ide.ide_id });
  };
  useCommands([
    { id: "ide.refresh", group: "Actions", label: `Refresh ${ide.name}`, icon: RefreshCw, key: "r", run },
  ]);
  return (
    <IconButton
      icon={RefreshCw}
      label="Refresh"
      shortcut="R"
      onClick={run}
      className={isPending ? "motion-safe:*:animate-spin" : undefined}
    />
  );
}

function IdeContent({ ide, ides }: { ide: IdeInfo; ides: IdeInfo[] }): ReactNode {
  const { tools } = useClient();
  const view = viewOf(useViews(ide), usePlace().place.view);
  // An outline is megabytes, and comparing it with the last one would cost more than it saves.
  const { data, error, refetch } = useQuery(
    tools.arch_get_outline.queryOptions({ ide_id: ide.ide_id }, { structuralSharing: false }),
  );
  const outline = useMemo(() => data && crossReference(data), [data]);

  if (view === "health") return <AttachedHealth ide={ide} outline={outline} />;
  if (view === "editor") return <EditorState ideId={ide.ide_id} isLive={ide.kind === "vscode"} />;
  const failure = ide.error ? { message: ide.error } : ide.state !== "indexing" && error;
  if (failure)
    return <ErrorState title={`${ide.name} could not be read`} error={failure} onRetry={refetch} />;
  if (!outline) return <Indexing ide={ide} />;
  if (view === "compare") return <Compare ide={ide} ides={ides} />;
  return view === "check" ? <Check ide={ide} outline={outline} /> : <Browse ide={ide} outline={outline} />;
}
