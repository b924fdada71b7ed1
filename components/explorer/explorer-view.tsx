"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { RefreshCw, SearchX } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { toast } from "sonner";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { IconButton } from "../ui/icon-button";
import { Segmented } from "../ui/segmented";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { AttachedActions, AttachedHealth } from "./attached";
import { Browse } from "./browse";
import { FilterProvider } from "./filter";
import { IdePicker } from "./ide-picker";
import { Indexing, Progress } from "./indexing";
import { crossReference } from "./outline";
import { OWN_IDE, type Place, PlaceProvider, RUNNING_VIEWS, toIde, usePlace, VIEWS } from "./place";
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
  const ide = data?.ides.find(({ ide_id }) => ide_id === place.ide);
  useFollow(ide);

  const content = (): ReactNode => {
    if (ide && data) return <IdeContent key={ide.ide_id} ide={ide} ides={data.ides} />;
    if (error) return <ErrorState title="The IDEs could not be listed" error={error} onRetry={refetch} />;
    if (!data) return <LoadingState label="Looking for IDEs…" />;
    return (
      <EmptyState
        icon={SearchX}
        title="No such IDE"
        description="It was removed, uninstalled or detached, it has ended, or the link is from another box."
      >
        <Button onClick={() => go(toIde(OWN_IDE))}>Explore Porthole</Button>
      </EmptyState>
    );
  };

  return (
    <div className="flex h-full flex-col">
      <header className="flex shrink-0 flex-wrap items-center gap-1.5 border-b bg-panel px-3 py-2">
        <h1 className="mr-2 font-semibold max-sm:sr-only">Explorer</h1>
        <IdePicker ide={ide} ides={data?.ides ?? []} />
        {ide && may("arch_refresh_ide") && <Refresh ide={ide} />}
        <div className="max-sm:w-full sm:ml-2">
          <Segmented
            label="View"
            value={viewOf(ide, place.view)}
            options={(ide?.pid ? RUNNING_VIEWS : VIEWS) as typeof RUNNING_VIEWS}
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

/** Only a running IDE has a health. */
function viewOf(ide: IdeInfo | undefined, view: Place["view"]): Place["view"] {
  return view === "health" && !ide?.pid ? "browse" : view;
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
  const view = viewOf(ide, usePlace().place.view);
  // An outline is megabytes, and comparing it with the last one would cost more than it saves.
  const { data, error, refetch } = useQuery(
    tools.arch_get_outline.queryOptions({ ide_id: ide.ide_id }, { structuralSharing: false }),
  );
  const outline = useMemo(() => data && crossReference(data), [data]);

  if (view === "health") return <AttachedHealth ide={ide} outline={outline} />;
  const failure = ide.error ? { message: ide.error } : ide.state !== "indexing" && error;
  if (failure)
    return <ErrorState title={`${ide.name} could not be read`} error={failure} onRetry={refetch} />;
  if (!outline) return <Indexing ide={ide} />;
  if (view === "compare") return <Compare ide={ide} ides={ides} />;
  return view === "check" ? <Check ide={ide} outline={outline} /> : <Browse ide={ide} outline={outline} />;
}
