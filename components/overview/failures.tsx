import { useQueries } from "@tanstack/react-query";
import { CircleX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { describeState } from "@/shared/run-filter";
import { useClient } from "../api/provider";
import { causeOptions } from "../logs/likely-cause";
import { runTitle } from "../processes/run-status";
import { useRuns } from "../processes/use-runs";
import { revealBidi } from "../ui/reveal";
import { Card, type Row } from "./card";

const RECENT_MS = 24 * 60 * 60 * 1000;
const MOST = 4;

/** The latest failed runs, each with its likely cause. A crash loop is one row. */
export function Failures(): ReactNode {
  const client = useClient();
  const [since] = useState(() => Date.now() - RECENT_MS);
  const recent = useRuns("failed", "").past.filter(({ end_time = 0 }) => end_time > since);
  const subjects = recent.map((run) => JSON.stringify([run.working_directory, run.name ?? run.command]));
  const runs = recent
    .filter((_run, index) => subjects.indexOf(subjects[index] ?? "") === index)
    .slice(0, MOST);
  const causes = useQueries({ queries: runs.map((run) => causeOptions(client, run.process_id, run.status)) });

  const rows = runs.map((run, index): Row => ({
    id: run.process_id,
    icon: CircleX,
    tone: "text-danger",
    label: runTitle(run).slice(0, 40),
    detail: revealBidi(causes[index]?.data?.message ?? run.stop_cause ?? describeState(run)),
    href: client.urls.runPath(run.process_id),
  }));
  return rows.length > 0 && <Card title="Recent failures" rows={rows} />;
}
