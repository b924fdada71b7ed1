import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CircleMinus } from "lucide-react";
import type { ReactNode } from "react";
import type { IdeHealth } from "@/server/plugins/ides/schemas";
import { useClient } from "../api/provider";
import { type Series, TimeChart } from "../ui/chart/time-chart";
import { formatBytes, formatCount, formatPercent } from "../ui/format";
import { ErrorState, LoadingState } from "../ui/states";
import { Processes } from "./health-processes";
import { Profile } from "./health-profile";
import { JVM_WORDS, VSCODE_WORDS, type Words } from "./health-words";
import { Deadlocks, Errors, formatFreeze, Freezes, type PluginName } from "./incidents";

const ALL_THAT_IS_KEPT = { samples: 900, limit: 100, stack_depth: 100 };
const SAMPLE_INTERVAL_MS = 2000;
const LEAST_SPAN_MS = 60_000;
const MEGABYTE = 1024 * 1024;

interface Props {
  ideId: string;
  kind: string;
  pluginName: PluginName;
}

/** An attached IDE's use of the box, and what has held it up. */
export function Health({ ideId, kind, pluginName }: Props): ReactNode {
  const { data, error, refetch } = useQuery(
    useClient().tools.ide_get_health.queryOptions(
      { ide_id: ideId, ...ALL_THAT_IS_KEPT },
      { staleTime: 0, refetchInterval: SAMPLE_INTERVAL_MS },
    ),
  );
  if (error) return <ErrorState title="Its health could not be read" error={error} onRetry={refetch} />;
  if (!data) return <LoadingState label="Reading its health…" />;
  const isVscode = kind === "vscode";
  const shown = { health: data, words: isVscode ? VSCODE_WORDS : JVM_WORDS, pluginName };
  return (
    <section aria-label="Health" tabIndex={0} className="@container h-full overflow-y-auto">
      <div className="mx-auto flex max-w-6xl flex-col gap-5 p-3 @xl:p-5">
        <Verdict {...shown} />
        <Deadlocks {...shown} />
        <Charts health={data} isVscode={isVscode} />
        {isVscode && <Profile ideId={ideId} pluginName={pluginName} />}
        <Freezes {...shown} />
        <Processes program={{ ide_id: ideId }} pluginName={pluginName} />
        <Errors {...shown} />
      </div>
    </section>
  );
}

function Verdict({
  health: { ui_thread, freezes, memory_bytes },
  words,
}: {
  health: IdeHealth;
  words: Words;
}): ReactNode {
  const {
    icon: Icon,
    tone,
    text,
  } = {
    responsive: { icon: CircleCheck, tone: "text-success", text: words.responsive },
    frozen: { icon: CircleAlert, tone: "text-danger", text: words.frozen },
    none: { icon: CircleMinus, tone: "text-muted", text: "It has no window" },
  }[ui_thread];
  return (
    <p className="flex flex-wrap items-center gap-x-2">
      <Icon className={`size-4 ${tone}`} />
      <span role="status" className="text-[15px] font-semibold">
        {text}
      </span>
      {freezes[0]?.ongoing && (
        <span className="tabular-nums">for {formatFreeze(freezes[0].duration_ms)}</span>
      )}
      <span className="ml-auto text-muted">{formatBytes(memory_bytes)} of memory</span>
    </p>
  );
}

function Charts({
  health: { samples, heap_max_bytes, gc_count, gc_ms },
  isVscode,
}: {
  health: IdeHealth;
  isVscode: boolean;
}): ReactNode {
  const to = samples.at(-1)?.time ?? 0;
  const span = { from: Math.min(samples[0]?.time ?? to, to - LEAST_SPAN_MS), to };
  const series = (label: string, key: Exclude<keyof (typeof samples)[number], "time">): Series[] => [
    {
      label,
      points: samples.flatMap(({ time, [key]: value }) => (value === undefined ? [] : { time, value })),
    },
  ];
  return (
    <div className="grid gap-3 @xl:grid-cols-2 @5xl:grid-cols-4">
      <TimeChart
        {...span}
        title="Heap"
        note={`of ${formatBytes(heap_max_bytes)}`}
        series={series("Heap", "heap_bytes")}
        format={formatBytes}
        scale={{ leastTop: MEGABYTE, binary: true }}
      />
      <TimeChart
        {...span}
        title="GC"
        note={`${formatCount(gc_count, "pause")}, ${formatFreeze(gc_ms)}`}
        series={series("Paused", "gc_percent")}
        format={formatPercent}
        scale={{ leastTop: 10 }}
      />
      <TimeChart
        {...span}
        title="CPU"
        note="of one core"
        series={series("CPU", "cpu_percent")}
        format={formatPercent}
        scale={{ leastTop: 10 }}
      />
      {isVscode ? (
        <TimeChart
          {...span}
          title="Memory"
          note="resident"
          series={series("Memory", "memory_bytes")}
          format={formatBytes}
          scale={{ leastTop: MEGABYTE, binary: true }}
        />
      ) : (
        <TimeChart
          {...span}
          title="Threads"
          series={series("Threads", "threads")}
          format={String}
          scale={{ leastTop: 10 }}
        />
      )}
    </div>
  );
}
