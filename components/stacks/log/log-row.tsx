import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { LogEntry } from "@/server/plugins/stacks/log/entries";
import { useClient } from "../../api/provider";
import { Link } from "../../shell/navigation";
import { PlainButton } from "../../ui/button";
import { formatBytes } from "../../ui/format";
import { ClockTime } from "../../ui/time";
import { ServiceName } from "./service-name";

const NOTE = "font-sans text-muted italic";
const LINK = "cursor-pointer text-accent not-italic underline";

interface MessageProps {
  entry: LogEntry;
  stackId: string;
  onHide?: (service: string) => void;
}

interface LogRowProps extends MessageProps {
  names: string[];
}

export function LogRow({ names, ...message }: LogRowProps): ReactNode {
  const { entry } = message;
  const isStderr = entry.type === "line" && entry.stream === "stderr";
  return (
    <div
      className={clsx(
        "flex gap-3 border-l-3 pr-3 pl-3.25 @max-xl:pl-2",
        isStderr ? "border-danger bg-danger/8" : "border-transparent",
      )}
    >
      <ClockTime time={entry.time} className="@max-xl:hidden" />
      <ServiceName name={entry.service} among={names} />
      <span className="min-w-0 wrap-anywhere whitespace-pre-wrap">
        <Message {...message} />
      </span>
    </div>
  );
}

function Message({ entry, stackId, onHide }: MessageProps): ReactNode {
  const { urls } = useClient();
  const { service, process_id } = entry;
  const link = (href: string, text: string): ReactNode => (
    <Link href={href} className={LINK}>
      {text}
    </Link>
  );

  switch (entry.type) {
    case "line":
      return (
        <>
          {entry.text}
          {entry.cut && (
            <span className={NOTE}>
              {" … "}
              {link(urls.runPath(process_id, entry.offset), `${formatBytes(entry.cut)} more`)}
            </span>
          )}
        </>
      );
    case "skipped":
      return (
        <span className={NOTE}>
          {formatBytes(entry.bytes)} of output skipped.{" "}
          {link(urls.runPath(process_id, entry.offset), "Open its history")}{" "}
          {onHide && (
            <PlainButton onClick={() => onHide(service)} className={clsx(LINK, "ml-2")}>
              Hide {service}
            </PlainButton>
          )}
        </span>
      );
    case "earlier_runs":
      return (
        <span className={NOTE}>
          Earlier runs are left out.{" "}
          {link(urls.stackPath({ id: stackId, service, show: "runs" }), "List them")}
        </span>
      );
    case "started":
      return <span className={NOTE}>Started</span>;
    case "ended":
      return <Ending entry={entry} />;
  }
}

function Ending({ entry }: { entry: Extract<LogEntry, { type: "ended" }> }): ReactNode {
  const { end_reason, stopped_by, exit_code, signal } = entry;
  if (end_reason === "stopped")
    return <span className={NOTE}>Stopped{stopped_by && ` by ${stopped_by}`}</span>;
  if (end_reason === "lost") return <span className={NOTE}>Lost: its runner died or the box restarted</span>;
  return (
    <span className={exit_code === 0 ? NOTE : "font-sans text-danger italic"}>
      {exit_code === undefined ? `Ended by ${signal}` : `Exited with code ${exit_code}`}
    </span>
  );
}
