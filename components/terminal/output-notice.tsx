import { History, LoaderCircle, SkipForward } from "lucide-react";
import type { ReactNode } from "react";
import { PlainButton } from "../ui/button";
import { formatBytes } from "../ui/format";
import { type HistoryPosition, OLDEST } from "./history-position";
import type { SessionState } from "./terminal-session";

const NOTICE = "flex h-6 min-w-0 items-center gap-1.5 rounded px-1.5 text-xs [&>svg]:size-3 [&>svg]:shrink-0";

interface OutputNoticeProps {
  state: SessionState;
  onShowHistory: (position: HistoryPosition) => void;
}

/** Says when the terminal is not showing everything. */
export function OutputNotice({
  state: { phase, gap, hasOlderOutput },
  onShowHistory,
}: OutputNoticeProps): ReactNode {
  if (phase === "reconnecting") {
    return (
      <output className={`${NOTICE} text-warning`}>
        <LoaderCircle className="motion-safe:animate-spin" />
        <span className="truncate">
          <span className="max-sm:hidden">Output paused, keys are not sent</span>
          <span className="sm:hidden">Paused</span>
        </span>
      </output>
    );
  }
  if (gap) {
    const showGap = (): void => onShowHistory({ direction: "forward", offset: gap.from });
    return (
      <PlainButton onClick={showGap} className={`${NOTICE} cursor-pointer text-warning hover:bg-hover`}>
        <SkipForward />
        <span className="truncate">
          {formatBytes(gap.to - gap.from)} {gap.reason === "skipped" ? "skipped to keep up" : "dropped"}
        </span>
      </PlainButton>
    );
  }
  if (!hasOlderOutput) return null;
  return (
    <PlainButton
      onClick={() => onShowHistory(OLDEST)}
      className={`${NOTICE} cursor-pointer text-muted hover:bg-hover`}
    >
      <History />
      <span className="truncate">Older output is in History</span>
    </PlainButton>
  );
}
