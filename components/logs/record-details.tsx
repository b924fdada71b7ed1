import { Copy, Funnel } from "lucide-react";
import type { ReactNode } from "react";
import type { LogRecord } from "@/server/plugins/logs/schemas";
import { ANYWHERE, leavesOf } from "@/shared/log-records";
import { useClient } from "../api/provider";
import { Link } from "../shell/navigation";
import { copyText } from "../ui/clipboard";
import { IconButton } from "../ui/icon-button";
import { revealBidi } from "../ui/reveal";
import { withCondition } from "./filter-bar";
import { NO_LOG_PLACE, useLogPlace } from "./place";
import type { LogSubject } from "./subject";

/** A longer value is a text, which nobody looks for elsewhere. */
const MAX_SOUGHT_LENGTH = 200;
const TEXT = "wrap-anywhere whitespace-pre-wrap";
const LINK = "cursor-pointer text-accent hover:underline";

export function RecordDetails({ record, subject }: { record: LogRecord; subject: LogSubject }): ReactNode {
  const { urls } = useClient();
  const [{ where }, setPlace] = useLogPlace();
  const { process_id, offset, time, stream, message, fields = {}, cut } = record;

  return (
    <div ref={bringIntoView} className="flex flex-col gap-1.5 bg-panel py-2 pr-3 pl-5.5">
      <p className={TEXT}>{message.split("\n").map(revealBidi).join("\n")}</p>
      <dl className="grid grid-cols-[fit-content(35%)_minmax(0,1fr)] items-start gap-x-3 empty:hidden">
        {leavesOf(fields).map(([path, value], index) => (
          <div key={index} className="contents">
            <dt className="leading-7 wrap-anywhere text-muted pointer-coarse:leading-9">
              {revealBidi(path)}
            </dt>
            {value.length > MAX_SOUGHT_LENGTH || value.includes("\n") ? (
              <dd className={`py-1 ${TEXT}`}>{value.split("\n").map(revealBidi).join("\n")}</dd>
            ) : (
              <dd className="flex items-center gap-1">
                <Value value={value} stackId={subject.stackId} />
                <IconButton
                  icon={Funnel}
                  label={`Only records with this ${path}`}
                  onClick={() =>
                    void setPlace(
                      { where: withCondition(where, `${path}=${value}`), at: null },
                      { history: "push" },
                    )
                  }
                />
              </dd>
            )}
          </div>
        ))}
      </dl>
      <p className="flex flex-wrap items-center gap-x-4 font-sans text-muted">
        <Link href={urls.runPath(process_id, offset)} className={LINK}>
          Show in the raw output
        </Link>
        <button
          type="button"
          onClick={() => void setPlace({ ...NO_LOG_PLACE, at: time }, { history: "push" })}
          className={LINK}
        >
          Show all from here
        </button>
        <span>
          On {stream}.{cut && " It is long, so this is only a part of it."}
        </span>
        <IconButton
          icon={Copy}
          label="Copy as JSON"
          onClick={() => void copyText(JSON.stringify(record), "Record")}
        />
      </p>
    </div>
  );
}

/** The newest record is the last in the pane, so it opens below the fold. */
function bringIntoView(details: HTMLElement | null): void {
  details?.parentElement?.scrollIntoView({ block: "nearest" });
}

/** A click shows every record that has the value, under any name or in its message. */
function Value({ value, stackId }: { value: string; stackId?: string }): ReactNode {
  const { urls } = useClient();
  const [, setPlace] = useLogPlace();
  const condition = `${ANYWHERE}=${value}`;
  const shown = revealBidi(value) || '""';
  const className = `${LINK} text-left wrap-anywhere`;
  return stackId ? (
    <Link
      href={urls.stackPath({ id: stackId, tab: "logs", where: condition })}
      title="Show it across all services"
      className={className}
    >
      {shown}
    </Link>
  ) : (
    <button
      type="button"
      title="Show every record that has it"
      onClick={() => void setPlace({ ...NO_LOG_PLACE, where: [condition] }, { history: "push" })}
      className={className}
    >
      {shown}
    </button>
  );
}
