import { clsx } from "clsx";
import {
  Ban,
  Bot,
  Check,
  ChevronRight,
  CircleHelp,
  Link2,
  SquareTerminal,
  TriangleAlert,
  UserRound,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AuditEntry } from "@/server/plugins/audit/trail";
import { useClient } from "../../api/provider";
import { Link } from "../../shell/navigation";
import { PlainButton } from "../../ui/button";
import { buttonClass } from "../../ui/button-class";
import { Facts } from "../../ui/facts";
import { revealBidi } from "../../ui/reveal";
import { ExactTime, RelativeTime } from "../../ui/time";
import { Tooltip } from "../../ui/tooltip";
import { DOORS, OUTCOMES, REFUSALS } from "./labels";

const KIND_ICONS: Record<string, typeof Bot> = { person: UserRound, agent: Bot, share: Link2 };
/** The details that say most in a few words, in the order in which a row shows them. */
const TELLING = ["person", "name", "label", "role", "method", "tool", "decision", "decided_by", "note"];

/** People's present names, by id. */
type Names = Map<string, string>;

export function AuditRow({ entry, names }: { entry: AuditEntry; names: Names }): ReactNode {
  const { urls } = useClient();
  const [open, setOpen] = useState(false);
  const { time, user, kind = "", tool, outcome, door, details } = entry;
  const KindIcon = KIND_ICONS[kind] ?? CircleHelp;
  const runs = runsOf(entry);
  const gist = [names.get(String(details.user_id)), ...TELLING.map((name) => details[name])];

  return (
    <li>
      <div className="flex items-center pr-1 hover:bg-panel">
        <PlainButton
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="flex min-w-0 grow cursor-pointer items-center gap-2 px-2 py-1.5 text-left"
        >
          <ChevronRight className={clsx("size-3.5 shrink-0 text-muted", open && "rotate-90")} />
          <span className="grid min-w-0 grow grid-cols-[1fr_auto] items-center gap-x-3 @2xl:grid-cols-[4rem_8rem_1fr_4.5rem_6.5rem]">
            <span className="text-xs text-muted @max-2xl:order-4 @max-2xl:text-right">
              <RelativeTime time={time} />
            </span>{" "}
            <span className="flex min-w-0 items-center gap-1.5 @max-2xl:order-3">
              <KindIcon className="size-3 shrink-0 text-muted" />
              <span className="truncate">{user}</span>
              {kind === "agent" && <span className="sr-only">(agent)</span>}
            </span>{" "}
            <span className="truncate text-xs text-muted">
              <span className="mr-1 font-mono font-medium text-ink">{tool}</span>{" "}
              {revealBidi([...new Set(gist)].filter((part) => typeof part === "string").join(" · "))}
            </span>{" "}
            <span className="text-xs text-muted @max-2xl:hidden">{DOORS[door] ?? door}</span>{" "}
            <Outcome outcome={outcome} />
          </span>
        </PlainButton>
        <span className="flex w-7 shrink-0 pointer-coarse:w-9">
          {runs[0] && (
            <Tooltip label="Open the run">
              <Link
                href={urls.runPath(runs[0])}

                aria-label="Open the run"
                label={`Open the run of ${tool} by ${user}`}
                className={buttonClass("icon")}
              >
                <SquareTerminal />
              </Link>
            </Tooltip>
          )}
        </span>
      </div>
      {open && <Details entry={entry} runs={runs} names={names} />}
    </li>
  );
}

function Outcome({ outcome }: { outcome: string }): ReactNode {
  const [Icon, tone] =
    outcome === "ok"
      ? [Check, "text-muted"]
      : outcome in REFUSALS
        ? [Ban, "text-danger"]
        : [TriangleAlert, "text-warning"];
  return (
    <span className={clsx("flex items-center gap-1 text-xs whitespace-nowrap @max-2xl:justify-end", tone)}>
      <Icon className="size-3 shrink-0" />
      {OUTCOMES[outcome] ?? outcome}
    </span>
  );
}

function Details({ entry, runs, names }: { entry: AuditEntry; runs: string[]; names: Names }): ReactNode {
  const { urls } = useClient();
  const { time, tool, door, kind, user_id = "", credential_id, details } = entry;
  const runLinks = runs.map((id) => (
    <Link
      key={id}
      href={urls.runPath(id)}
      className="mr-3 inline-block font-mono text-accent underline underline-offset-2"
    >
      {id}
    </Link>
  ));
  const recorded = Object.entries(details).map(([name, value]): [string, ReactNode] => [
    name,
    <span key={name} className="font-mono whitespace-pre-wrap">
      {revealBidi(typeof value === "string" ? value : JSON.stringify(value))}
    </span>,
  ]);
  return (
    <div className="border-t bg-panel py-2.5 pr-3 pl-7.5 text-xs">
      <Facts
        facts={[
          ["Time", <ExactTime key="time" time={time} />],
          ["Action", tool],
          ["Door", DOORS[door] ?? door],
          ["Agent of", kind === "agent" ? (names.get(user_id) ?? user_id) : undefined],
          ["Credential", credential_id],
          [runs.length === 1 ? "Run" : "Runs", runs.length > 0 ? runLinks : undefined],
          ...recorded,
        ]}
      />
    </div>
  );
}

/** The runs that an entry made or acted on. */
function runsOf({ details }: AuditEntry): string[] {
  const about = details.about as { type?: unknown; id?: unknown } | null | undefined;
  const ids = [
    details.process_id,
    details.result_process_id,
    Array.isArray(details.process_ids) ? (details.process_ids as unknown[]) : [],
    about?.type === "process" && about.id,
  ];
  return [...new Set(ids.flat().filter((id) => typeof id === "string"))];
}
