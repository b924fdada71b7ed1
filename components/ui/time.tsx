import { clsx } from "clsx";
import { type ReactNode, useSyncExternalStore } from "react";
import { formatAge, formatDuration } from "./format";

const EXACT_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const CLOCK = new Intl.DateTimeFormat("en-GB", {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  fractionalSecondDigits: 3,
});

const listeners = new Set<() => void>();
let timer: number | undefined;
let now = Date.now();

/** One timer for every time on the page, so that they tick together. */
function subscribeToClock(listener: () => void): () => void {
  if (listeners.size === 0) {
    now = Date.now();
    timer = window.setInterval(tick, 1000);
  }
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  };
}

function tick(): void {
  now = Date.now();
  for (const listener of listeners) listener();
}

export function RelativeTime({ time }: { time: number }): ReactNode {
  const age = useSyncExternalStore(subscribeToClock, () => formatAge(now - time));
  return (
    <time dateTime={new Date(time).toISOString()} title={EXACT_TIME.format(time)}>
      {age}
    </time>
  );
}

/** Counts up until there is an `end`. */
export function Duration({ start, end }: { start: number; end?: number }): ReactNode {
  const text = useSyncExternalStore(subscribeToClock, () =>
    end !== undefined && end - start < 1000
      ? `${Math.max(0, end - start)}ms`
      : formatDuration((end ?? now) - start),
  );
  const exact = end === undefined ? `Since ${EXACT_TIME.format(start)}` : `Ended ${EXACT_TIME.format(end)}`;
  return (
    <span title={exact} className="tabular-nums">
      {text}
    </span>
  );
}

/** Counts down. `start` bounds it, in case this device's clock is behind the box's. */
export function TimeLeft({ start, end }: { start: number; end: number }): ReactNode {
  const text = useSyncExternalStore(subscribeToClock, () => formatDuration(end - Math.max(start, now)));
  return (
    <time dateTime={new Date(end).toISOString()} title={EXACT_TIME.format(end)} className="tabular-nums">
      {text}
    </time>
  );
}

export function ExactTime({ time }: { time: number }): ReactNode {
  return <time dateTime={new Date(time).toISOString()}>{EXACT_TIME.format(time)}</time>;
}

/** A column of a log. */
export function ClockTime({ time, className }: { time: number; className?: string }): ReactNode {
  return (
    <time
      dateTime={new Date(time).toISOString()}
      title={EXACT_TIME.format(time)}
      className={clsx("shrink-0 text-muted", className)}
    >
      {CLOCK.format(time)}
    </time>
  );
}
