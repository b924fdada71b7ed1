import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LogRecord } from "@/server/plugins/logs/schemas";
import { isAtLeast, leavesOf } from "@/shared/log-records";
import { ServiceName } from "../stacks/log/service-name";
import { revealBidi } from "../ui/reveal";
import { ClockTime } from "../ui/time";
import { LEVEL_TONES } from "./levels";
import { RecordDetails } from "./record-details";
import type { LogSubject } from "./subject";

const MAX_LINE_LENGTH = 400;
/** Nearly every record has these, so they would push out the fields that tell something. */
const ROUTINE = /^(?:@?time(?:stamp)?|ts|pid|hostname|v|@version|level_value|thread(?:_name)?)$/;

interface RecordRowProps {
  record: LogRecord;
  subject: LogSubject;
  onOpen: () => void;
}

export function RecordRow({ record, subject, onOpen }: RecordRowProps): ReactNode {
  const { time, level, service, message, summary, fields = {} } = record;
  const [isOpen, setOpen] = useState(false);
  const [firstLine = "", ...rest] = message.split("\n");
  const line = summary ?? firstLine;
  const others = leavesOf(fields)
    .filter(([path, value]) => !ROUTINE.test(path) && !value.includes("\n") && !line.includes(value))
    .map(([path, value]) => `${path}=${value}`);

  return (
    <li className={clsx(isAtLeast(level, "error") && "bg-danger/8", isOpen && "border-y")}>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => {
          setOpen(!isOpen);
          onOpen();
        }}
        className="flex w-full cursor-pointer items-center gap-x-2.5 pr-3 pl-1.5 text-left hover:bg-hover @max-xl:flex-wrap @max-xl:py-0.5"
      >
        <ChevronRight className={clsx("-mr-1.5 size-3 shrink-0 text-muted", isOpen && "rotate-90")} />
        <ClockTime time={time} />
        {subject.services && <ServiceName name={service ?? ""} among={subject.services} />}
        <span className={clsx("w-[5ch] shrink-0 font-medium uppercase", level && LEVEL_TONES[level])}>
          {level}
        </span>
        <span className="min-w-0 flex-1 truncate whitespace-pre @max-xl:basis-full @max-xl:pl-4">
          {revealBidi(line.slice(0, MAX_LINE_LENGTH))}
          <span className="text-muted">
            {rest.length > 0 && `  +${rest.length} ${rest.length === 1 ? "line" : "lines"}`}
            {others.length > 0 && revealBidi(`  ${others.join(" ").slice(0, MAX_LINE_LENGTH)}`)}
          </span>
        </span>
      </button>
      {isOpen && <RecordDetails record={record} subject={subject} />}
    </li>
  );
}
