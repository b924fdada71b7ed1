import { clsx } from "clsx";
import { Toolbar } from "radix-ui";
import type { ReactNode } from "react";
import type { LogCounts } from "@/server/plugins/logs/schemas";
import { LEVELS } from "@/shared/log-records";
import { LEVEL_TONES } from "./levels";

/** From the top of a bar down. */
const STACKED = [...LEVELS.toReversed(), "none"] as const;
const LEAST_COLUMNS = 20;
const TIME = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY_AND_TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

interface HistogramProps {
  counts?: LogCounts;
  at: number | null;
  onJump: (time: number) => void;
}

/** It keeps its height while it is empty, so that the records below do not move. */
export function Histogram({ counts, at, onJump }: HistogramProps): ReactNode {
  const { buckets = [], step_ms: step = 1 } = counts ?? {};
  const [first, last] = [buckets[0]?.time ?? 0, buckets.at(-1)?.time ?? 0];
  const columns = Math.max(LEAST_COLUMNS, (last - first) / step + 1);
  const totals = buckets.map((bucket) => Object.values(bucket.counts).reduce((sum, count) => sum + count, 0));
  const most = Math.max(...totals);
  const format = new Date(first).toDateString() === new Date(last).toDateString() ? TIME : DAY_AND_TIME;
  const edge = (time: number): string => (buckets.length > 0 ? format.format(time) : "");

  return (
    <div className="flex h-11 shrink-0 items-end gap-2 border-b px-3 pt-1.5 text-[11px] text-muted tabular-nums">
      <span className="@max-md:hidden">{edge(first)}</span>
      <Toolbar.Root aria-label="Records over time" className="relative h-full grow">
        {buckets.map(({ time, counts: ofLevel }) => {
          const levels = STACKED.filter((level) => ofLevel[level]);
          const parts = levels.map(
            (level) => `${ofLevel[level]?.toLocaleString()} ${level === "none" ? "without a level" : level}`,
          );
          const label = `${format.format(time)}: ${parts.join(", ")}`;
          return (
            <Toolbar.Button
              key={time}
              title={label}
              aria-label={label}
              aria-pressed={at !== null && at >= time && at < time + step}
              onClick={() => onJump(time)}
              style={{ left: `${((time - first) / step / columns) * 100}%`, width: `${100 / columns}%` }}
              className="absolute inset-y-0 flex cursor-pointer flex-col justify-end pr-px hover:bg-hover aria-pressed:bg-selected"
            >
              {levels.map((level) => (
                // One error among thousands of lines must still show.
                <span
                  key={level}
                  style={{ height: `${((ofLevel[level] ?? 0) / most) * 100}%` }}
                  className={clsx(
                    "min-h-0.75 w-full bg-current",
                    LEVEL_TONES[level],
                    level === "info" && "opacity-50",
                  )}
                />
              ))}
            </Toolbar.Button>
          );
        })}
      </Toolbar.Root>
      <span className="@max-md:hidden">{edge(first + columns * step)}</span>
    </div>
  );
}
