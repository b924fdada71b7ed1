import { Bell, ChevronRight, Minus, ShieldQuestionMark } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useRef, useState } from "react";
import { createPortal, flushSync } from "react-dom";
import { useNotificationsAreOn } from "../alerts/notification-setting";
import { AtHost } from "../api/provider";
import { runCommand, useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { formatCount } from "../ui/format";
import { IconButton } from "../ui/icon-button";
import { TimeLeft } from "../ui/time";
import { ApprovalCard } from "./approval-card";
import { reveal } from "../ui/reveal";
import { useTitleCount } from "./use-title-count";
import { useWaitingApprovals, type WaitingApproval } from "./use-waiting";

/** The count in the status bar, and the panel that floats over any view while a request waits. */
export function ApprovalTray(): ReactNode {
  const approvals = useWaitingApprovals();
  const panel = useRef<HTMLElement>(null);
  const [chosenId, setChosenId] = useState<string>();
  // Hiding holds for these alone, so a new request brings the panel back.
  const [hiddenIds, setHiddenIds] = useState<string[]>([]);
  // An open chat shows its own requests.
  const [openChatId] = useQueryState("chat");
  const open = approvals.some(
    ({ approval_id, about }) => !hiddenIds.includes(approval_id) && about?.id !== openChatId,
  );
  const current = approvals.find(({ approval_id }) => approval_id === chosenId) ?? approvals[0];

  const hide = (): void => setHiddenIds(approvals.map(({ approval_id }) => approval_id));
  const review = (): void => {
    flushSync(() => setHiddenIds([]));
    panel.current?.focus();
  };
  // What has the focus is about to go. The panel is a safe place for it, since no key does anything there.
  const keepFocus = (): void => {
    if (panel.current?.contains(document.activeElement)) panel.current.focus();
  };

  useTitleCount(approvals.length);
  const label = "Review waiting requests";
  useCommands(
    current
      ? [
          {
            id: "approvals.review",
            group: "Actions",
            label,
            keywords: "approvals",
            icon: ShieldQuestionMark,
            run: review,
          },
        ]
      : [],
  );

  const summary = `${formatCount(approvals.length, "request")} waiting`;
  return (
    <>
      <span aria-live="polite" className="sr-only">
        {current && `${summary} for approval. The latest: ${approvals.at(-1)?.title}`}
      </span>
      {current && (
        <button
          type="button"
          aria-label={summary}
          data-approvals-count
          aria-expanded={open}
          onClick={open ? hide : review}
          className="flex h-full shrink-0 cursor-pointer items-center gap-1.5 bg-warning px-2 font-medium text-canvas"
        >
          <ShieldQuestionMark className="size-3" />
          <span>
            {approvals.length}
            <span className="max-sm:hidden"> waiting</span>
          </span>
        </button>
      )}
      {current &&
        open &&
        createPortal(
          // It floats, because taking room from a terminal would resize its program. On a phone the prompt is below it.
          <section
            ref={panel}
            aria-label="Approvals"
            data-approvals-panel
            tabIndex={-1}
            className="fixed z-30 flex flex-col overflow-hidden rounded-xl border border-warning/60 bg-raised shadow-2xl max-md:inset-x-2 max-md:top-13 max-md:max-h-[max(70dvh,min(20rem,100dvh-4rem))] md:right-3 md:bottom-9.5 md:max-h-[min(44rem,100dvh-3.5rem)] md:w-lg"
          >
            <div className="flex shrink-0 items-center gap-1.5 border-b bg-warning/8 py-1 pr-1 pl-3">
              <ShieldQuestionMark className="size-4 text-warning" />
              <h2 className="mr-auto font-medium">{summary}</h2>
              <NotifyMe />
              <IconButton icon={Minus} label="Hide until the next request" onClick={hide} />
            </div>
            <Others
              approvals={approvals.filter((approval) => approval !== current)}
              onChoose={(id) => {
                keepFocus();
                setChosenId(id);
              }}
            />
            <AtHost host={current.host}>
              <ApprovalCard key={current.approval_id} approval={current} onAnswer={keepFocus} />
            </AtHost>
          </section>,
          document.body,
        )}
    </>
  );
}

function Others({
  approvals,
  onChoose,
}: {
  approvals: WaitingApproval[];
  onChoose: (id: string) => void;
}): ReactNode {
  if (approvals.length === 0) return null;
  return (
    <ul
      aria-label="Other requests"
      className="max-h-[min(7.5rem,15dvh)] shrink-0 divide-y overflow-y-auto border-b bg-panel"
    >
      {approvals.map(({ approval_id, title, host, created_time, expires_time }) => (
        <li key={approval_id}>
          <button
            type="button"
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => onChoose(approval_id)}
            className="flex h-8 w-full cursor-pointer items-center gap-1.5 pr-3 pl-2.5 text-left text-xs text-muted hover:bg-hover hover:text-ink"
          >
            <ChevronRight className="size-3.5 shrink-0" />
            <span className="grow truncate">
              {host && `${host}: `}
              {reveal(title)}
            </span>{" "}
            {expires_time !== undefined && <TimeLeft start={created_time} end={expires_time} />}
          </button>
        </li>
      ))}
    </ul>
  );
}

function NotifyMe(): ReactNode {
  const on = useNotificationsAreOn();
  if (on || !("Notification" in window)) return null;
  return (
    <Button variant="ghost" icon={Bell} onClick={() => runCommand("notifications.toggle")}>
      Notify me
    </Button>
  );
}
