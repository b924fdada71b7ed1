"use client";

import { type ReactNode, useEffect } from "react";
import { Overview } from "../overview/deferred-overview";
import { OutputPane } from "../terminal/deferred-output-pane";
import { ListDetail } from "../ui/list-detail";
import { RunListPane } from "./run-list-pane";
import { RunPane } from "./run-pane";
import { useOverviewPane, useRunSelection } from "./selection";
import { RUN_PANE_ID } from "./use-launch";

export function ProcessesView(): ReactNode {
  const { selectedId, select } = useRunSelection();
  const [showsOverview, showOverview] = useOverviewPane();
  // Fetched ahead, so that the first run opens at once. A failure shows when one is opened.
  useEffect(() => void OutputPane.preload().catch(() => undefined), []);

  const close = (): void => {
    select(null);
    if (showsOverview) showOverview(false);
  };

  const detail = (
    <div id={RUN_PANE_ID} className="h-full">
      {selectedId ? (
        <RunPane
          key={selectedId}
          processId={selectedId}
          onClose={close}
          onReplaced={(id) => select(id, "replace")}
        />
      ) : (
        <Overview onBack={() => showOverview(false)} />
      )}
    </div>
  );
  return (
    <ListDetail
      id="processes"
      title="Processes"
      list={<RunListPane />}
      detail={detail}
      hasSelection={Boolean(selectedId) || showsOverview}
    />
  );
}
