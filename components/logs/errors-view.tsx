import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { LogError } from "@/server/plugins/logs/schemas";
import { useClient } from "../api/provider";
import { Link } from "../shell/navigation";
import { formatCount } from "../ui/format";
import { revealBidi } from "../ui/reveal";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { RelativeTime } from "../ui/time";
import type { LogSubject } from "./subject";
import { useCounts } from "./use-counts";

const SHOWN = 200;
const FOLLOW_MS = 1000;

/** The errors of a run or a stack, grouped by what stays the same. */
export function ErrorsView({ subject: { input, isLive, services } }: { subject: LogSubject }): ReactNode {
  const { tools, rpc } = useClient();
  const count = useCounts({ ...input, level: "error", max_buckets: 1 }, isLive ? FOLLOW_MS : undefined);
  const { data, error, refetch } = useQuery({
    queryKey: [...tools.log_list_errors.queryKey(input), count.data?.output_bytes],
    queryFn: () => rpc.log_list_errors.query({ ...input, limit: SHOWN }),
    enabled: !count.isPending,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

  if (!data && error)
    return <ErrorState title="The errors could not be listed" error={error} onRetry={refetch} />;
  if (!data) return <LoadingState label="Looking for errors…" />;
  if (data.total === 0) {
    const description = "Records at the level error or fatal, and stack traces, are grouped here.";
    return <EmptyState icon={CircleCheck} title="No errors" description={description} />;
  }
  return (
    <section aria-label="Errors" tabIndex={0} className="h-full overflow-y-auto">
      <p className="border-b px-4 py-1.5 text-xs text-muted">
        {formatCount(data.total_count, "error")} in {formatCount(data.total, "group")}, the latest first.
        {data.ungrouped_count &&
          ` ${data.ungrouped_count.toLocaleString()} are in none, since there are too many kinds.`}
        {data.total > SHOWN && ` These are the first ${SHOWN}.`}
      </p>
      <ul className="divide-y border-b">
        {data.errors.map((group) => (
          <Group key={keyOf(group, data.errors)} group={group} hasService={services !== undefined} />
        ))}
      </ul>
    </section>
  );
}

function Group({ group, hasService }: { group: LogError; hasService: boolean }): ReactNode {
  const { urls } = useClient();
  const { message, count, first_time, last_time, process_id, offset, service } = group;
  return (
    <li>
      <Link
        href={urls.runPath(process_id, offset)}
        className="flex items-baseline gap-3 px-4 py-2 hover:bg-hover"
      >
        <span className="min-w-10 shrink-0 text-right font-semibold text-danger tabular-nums">
          {count.toLocaleString()}×
        </span>
        <span className="min-w-0">
          <span className="block font-mono text-xs leading-5 wrap-anywhere">
            {revealBidi(message) || "(no message)"}
          </span>
          <span className="flex flex-wrap items-center gap-x-3 text-xs leading-5 text-muted">
            {group.new && <span className="font-medium text-warning">New since the last restart</span>}
            {hasService && <span className="font-medium text-ink">{service}</span>}
            <span>
              Last seen <RelativeTime time={last_time} />
            </span>
            {count > 1 && (
              <span>
                First seen <RelativeTime time={first_time} />
              </span>
            )}
          </span>
        </span>
      </Link>
    </li>
  );
}

/** It stays the same when the error comes again, so that its row keeps the focus. */
function keyOf(group: LogError, all: LogError[]): string {
  return `${group.first_time}:${all.filter(({ first_time }) => first_time === group.first_time).indexOf(group)}`;
}
