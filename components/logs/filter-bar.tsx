import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ANYWHERE, LEVELS } from "@/shared/log-records";
import { PlainButton } from "../ui/button";
import { Input, Select } from "../ui/field";
import { formatCount } from "../ui/format";
import { revealBidi } from "../ui/reveal";
import { useLogPlace } from "./place";

const MINUTES: Record<string, number> = {
  "From 5 minutes ago": 5,
  "From an hour ago": 60,
  "From a day ago": 24 * 60,
};
const FIELD_AND_VALUE = /^[\w.@*-]+=/;
const BEFORE_A_FIELD = / +(?=[\w.@*-]+=)/;

export function FilterBar({ total }: { total?: number }): ReactNode {
  const [{ level, text, where, since, until }, setPlace] = useLogPlace();
  const [wantsRange, setWantsRange] = useState(false);
  const hasRange = wantsRange || since !== null || until !== null;
  const isCondition = FIELD_AND_VALUE.test(text);

  const chooseTime = (choice: string): void => {
    const minutes = MINUTES[choice];
    setWantsRange(choice === "range");
    void setPlace({ since: minutes ? Date.now() - minutes * 60_000 : null, until: null, at: null });
  };

  return (
    <form
      role="search"
      aria-label="Filter the records"
      className="flex shrink-0 flex-wrap items-center gap-1.5 px-3 pt-2 text-xs"
      onSubmit={(event) => {
        event.preventDefault();
        if (isCondition)
          void setPlace({
            where: text.trim().split(BEFORE_A_FIELD).reduce(withCondition, where),
            text: null,
          });
      }}
    >
      <div className="w-36 @max-md:w-32">
        <Select
          aria-label="Level"
          value={level ?? ""}
          onChange={({ target }) =>
            void setPlace({ level: LEVELS.find((one) => one === target.value) ?? null })
          }
        >
          <option value="">Any level</option>
          {LEVELS.map((one) => (
            <option key={one} value={one}>
              {one === "fatal" ? one : `${one} and above`}
            </option>
          ))}
        </Select>
      </div>
      <div className="w-32">
        <Select
          aria-label="Time"
          value={hasRange ? "range" : ""}
          onChange={({ target }) => chooseTime(target.value)}
        >
          <option value="">Any time</option>
          {Object.keys(MINUTES).map((name) => (
            <option key={name}>{name}</option>
          ))}
          <option value="range">Between…</option>
        </Select>
      </div>
      <div className="min-w-40 flex-1 @max-xl:order-1 @max-xl:basis-full">
        <Input
          type="search"
          aria-label="Text or field"
          placeholder="Text, or field=value and Enter"
          maxLength={1000}
          value={text}
          onChange={({ target }) => void setPlace({ text: target.value })}
        />
      </div>
      {/* With several inputs, Enter submits a form only through a button. */}
      <button type="submit" hidden>
        Filter by this field
      </button>
      <output className="ml-auto text-muted tabular-nums">
        {isCondition ? "Enter filters by this field" : total !== undefined && formatCount(total, "record")}
      </output>
      {(hasRange || where.length > 0) && (
        <div className="order-2 flex w-full flex-wrap items-center gap-1.5">
          {hasRange && (
            <TimeField label="From" time={since} onChange={(time) => void setPlace({ since: time })} />
          )}
          {hasRange && (
            <TimeField
              label="To"
              time={until}
              onChange={(time) => void setPlace({ until: time && time + 999 })}
            />
          )}
          {where.map((condition) => (
            <PlainButton
              key={condition}
              aria-label={`Remove the filter ${condition}`}
              onClick={() => void setPlace({ where: where.filter((other) => other !== condition) })}
              className="flex h-6 max-w-full cursor-pointer items-center gap-1 rounded-md bg-selected px-2 font-mono pointer-coarse:h-8"
            >
              <span className="truncate">{revealBidi(condition.replace(`${ANYWHERE}=`, ""))}</span>
              <X className="size-3 shrink-0" />
            </PlainButton>
          ))}
        </div>
      )}
    </form>
  );
}

/** A field has one condition, so a second takes the place of the first. */
export function withCondition(where: string[], condition: string): string[] {
  const start = condition.slice(0, condition.indexOf("=") + 1);
  return [...where.filter((other) => !other.startsWith(start)), condition];
}

interface TimeFieldProps {
  label: string;
  time: number | null;
  onChange: (time: number | null) => void;
}

function TimeField({ label, time, onChange }: TimeFieldProps): ReactNode {
  const local = new Date((time ?? NaN) - new Date(time ?? 0).getTimezoneOffset() * 60_000);
  return (
    <label className="flex items-center gap-1.5 text-muted">
      {label}
      <Input
        type="datetime-local"
        step={1}
        className="text-ink"
        value={Number.isNaN(local.getTime()) ? "" : local.toISOString().slice(0, 19)}
        onChange={({ target }) => onChange(Date.parse(target.value) || null)}
      />
    </label>
  );
}
