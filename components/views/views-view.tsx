"use client";

import { useQuery } from "@tanstack/react-query";
import { LayoutGrid, Plus, SearchX } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useClient } from "../api/provider";
import { runCommand } from "../shell/commands";
import { Button } from "../ui/button";
import { ListDetail } from "../ui/list-detail";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { UnderTitle, ViewHeader } from "../ui/view-header";
import { ViewList } from "./view-list";
import { ViewPane } from "./view-pane";

export function ViewsView(): ReactNode {
  const { tools } = useClient();
  const { data, error, refetch } = useQuery(tools.view_list.queryOptions({}));
  const [selectedId, setSelectedId] = useQueryState("id", { history: "push" });
  const select = (id: string | null): void => void setSelectedId(id);

  if (!data && error)
    return (
      <UnderTitle title="Views">
        <ErrorState title="The views could not be listed" error={error} onRetry={refetch} />
      </UnderTitle>
    );
  if (!data) return <LoadingState label="Loading views…" />;
  const selected = data.views.find((view) => view.view_id === selectedId);

  const list = (
    <div className="flex h-full flex-col bg-panel">
      <ViewHeader title="Views">
        <Button variant="primary" icon={Plus} onClick={() => runCommand("view.new")}>
          New view
        </Button>
      </ViewHeader>
      <div className="min-h-0 grow border-t">
        <ViewList
          views={data.views}
          selectedId={selectedId}
          onSelect={(id, history) => void setSelectedId(id, { history })}
        />
      </div>
    </div>
  );
  const nothing = selectedId ? (
    <EmptyState
      icon={SearchX}
      title="There is no such view"
      description="It was removed, or it is someone else's and private."
    >
      <Button onClick={() => select(null)}>Back to the list</Button>
    </EmptyState>
  ) : (
    <EmptyState
      icon={LayoutGrid}
      title="No view is open"
      description="A view is a saved grid of terminals and charts, which follows its runs across restarts."
    />
  );
  const detail = selected ? <ViewPane key={selectedId} view={selected} onSelect={select} /> : nothing;

  return (
    <ListDetail
      id="views"
      title="Views"
      list={list}
      detail={detail}
      hasSelection={Boolean(selectedId)}
      listWidth={290}
    />
  );
}
