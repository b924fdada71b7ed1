import { Eye, FilePen, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { supervisionNews } from "@/shared/run-filter";
import { useClient } from "../api/provider";
import { Link } from "../shell/navigation";
import { formatCount } from "../ui/format";
import { revealBidi } from "../ui/reveal";
import { Fact } from "./run-fact";

const POLICIES = { no: undefined, on_failure: "Restarts on failure", always: "Always restarts" };

export type ShownRun = ProcessInfo & { latest_process_id?: string };

/** What runs a plain run again, and what last did. */
export function PolicyFacts({ run }: { run: ShownRun }): ReactNode {
  const { urls } = useClient();
  const { restart, supervision, latest_process_id: latestId } = run;
  if (!restart) return null;
  const watched = revealBidi(run.watch?.join(", ") ?? "");
  const changed = revealBidi(supervision?.changed_file ?? "");
  const news = revealBidi(supervisionNews(run));

  return (
    <>
      {POLICIES[restart] && (
        <Fact label="Restart policy">
          <RotateCw className="size-3" />
          {POLICIES[restart]}
          {supervision && supervision.restarts > 0 && ` (${formatCount(supervision.restarts, "restart")})`}
        </Fact>
      )}
      {watched && (
        <Fact label="Watched paths" className="max-w-64">
          <Eye className="size-3 shrink-0" />
          <span title={watched} className="truncate">
            Watches {watched}
          </span>
        </Fact>
      )}
      {changed && (
        <Fact label="Cause" className="max-w-80">
          <FilePen className="size-3 shrink-0" />
          <span title={changed} className="truncate">
            Restarted for {changed}
          </span>
        </Fact>
      )}
      {latestId && (
        <Fact label="Latest run">
          <Link href={urls.runPath(latestId)} className="text-accent hover:underline">
            Open the latest run
          </Link>
        </Fact>
      )}
      {news && (
        <Fact label="Next" className="order-last w-full text-ink">
          <span className="line-clamp-3 wrap-anywhere">{news}</span>
        </Fact>
      )}
    </>
  );
}
