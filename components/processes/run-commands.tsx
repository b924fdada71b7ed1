"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { TextSearch } from "lucide-react";
import type { ReactNode } from "react";
import { useClient } from "../api/provider";
import { runListOptions, runsOf } from "../api/run-lists";
import { useCommands } from "../shell/commands";
import { useNavigate } from "../shell/navigation";
import { usePalette } from "../shell/palette-provider";
import { useDebounced } from "../ui/use-debounced";
import { projectText, runSubtitle, runTitle, statusLook } from "./run-status";
import { useRunSelection } from "./selection";

const RUNS_OF_EACH_KIND = 6;

/** Puts the runs that match the palette's search into the palette. */
export function RunCommands(): ReactNode {
  const { search } = usePalette();
  const { urls } = useClient();
  const navigate = useNavigate();
  useCommands([
    {
      id: "output.search",
      group: "Go to",
      label: "Search all output",
      icon: TextSearch,
      key: "s",
      run: () => navigate(urls.view("/search")),
    },
  ]);
  return search !== undefined && <MatchingRuns search={search.trim()} />;
}

function MatchingRuns({ search }: { search: string }): null {
  const client = useClient();
  const { select } = useRunSelection();
  const filter = { query: useDebounced(search) || undefined, max_results: RUNS_OF_EACH_KIND };
  const alive = useInfiniteQuery({ ...runListOptions(client, filter), gcTime: 0 });
  const past = useInfiniteQuery({ ...runListOptions(client, { ...filter, only: "ended" }), gcTime: 0 });
  const runs = new Map([...runsOf(alive.data), ...runsOf(past.data)].map((run) => [run.process_id, run]));

  useCommands(
    [...runs.values()].map((run) => ({
      id: `run:${run.process_id}`,
      group: "Runs",
      label: runTitle(run),
      icon: statusLook(run).icon,
      detail: [statusLook(run).label, projectText(run), runSubtitle(run)].filter(Boolean).join(" · "),
      keywords: `${run.process_id} ${run.working_directory} ${run.started_by.name}`,
      run: () => select(run.process_id),
    })),
  );
  return null;
}
