import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { StackInfo } from "@/server/plugins/stacks/schemas";
import { useClient } from "../../api/provider";
import { ErrorsView } from "../../logs/errors-view";
import { LogsView } from "../../logs/logs-view";
import { PlainButton } from "../../ui/button";
import { Segmented } from "../../ui/segmented";
import { useStackPlace } from "../selection";
import { Swatch } from "../service-facts";
import { serviceColour } from "../status";
import { LogLines } from "./log-lines";

const TABS = { output: "Output", logs: "Logs", errors: "Errors" };
const CHIP =
  "flex h-6 max-w-48 shrink-0 cursor-pointer items-center gap-1.5 rounded-md px-2 text-xs text-muted hover:bg-hover aria-pressed:bg-selected aria-pressed:text-ink pointer-coarse:h-8";

export function MergedLog({ stack: { stack_id: id, services } }: { stack: StackInfo }): ReactNode {
  const { urls } = useClient();
  const [place, setPlace] = useStackPlace();
  const names = services.map(({ name }) => name);
  const only = place.only.filter((name) => names.includes(name));
  const hide = place.hide.filter((name) => names.includes(name));
  const url = urls.stackLog(
    new URLSearchParams([
      ["stack", id],
      ...only.map((name) => ["only", name]),
      ...hide.map((name) => ["hide", name]),
    ]),
  );

  const tab = place.tab === "logs" || place.tab === "errors" ? place.tab : "output";
  const shown = (only.length > 0 ? only : names).filter((name) => !hide.includes(name));
  const input = { stack_id: id, services: shown.length < names.length ? shown : undefined };
  const subject = { input, isLive: true, services: names, stackId: id };

  const filter = (next: { only: string[]; hide: string[] }): void => void setPlace({ id, ...next });
  const hideService = (name: string): void => filter({ only: without(only, name), hide: [...hide, name] });
  const toggle = (name: string): void => {
    if (hide.includes(name)) filter({ only, hide: without(hide, name) });
    else filter({ hide, only: only.includes(name) ? without(only, name) : [...only, name] });
  };

  return (
    <div className="flex h-full flex-col">
      <div className="flex shrink-0 items-start gap-2 border-b py-1.5 pr-2 pl-4 @max-xl:pl-3">
        <h3 className="shrink-0 text-xs leading-7 font-medium @max-xl:sr-only">Merged log</h3>
        <div
          role="group"
          aria-label="Filter by service"
          className="flex max-h-17 min-w-0 grow flex-wrap gap-0.5 overflow-y-auto py-0.5"
        >
          <PlainButton
            aria-pressed={only.length + hide.length === 0}
            onClick={() => filter({ only: [], hide: [] })}
            className={CHIP}
          >
            All
          </PlainButton>
          {names.map((name, index) => (
            <PlainButton
              key={name}
              aria-pressed={only.includes(name)}
              aria-label={hide.includes(name) ? `${name} (hidden)` : undefined}
              onClick={(event) => (event.altKey && !hide.includes(name) ? hideService(name) : toggle(name))}
              className={CHIP}
            >
              <Swatch colour={serviceColour(index)} />
              <span className={clsx("truncate", hide.includes(name) && "line-through")}>{name}</span>
            </PlainButton>
          ))}
        </div>
        <Segmented
          label="Show the log as"
          value={tab}
          options={TABS}
          onChange={(next) => void setPlace({ id, tab: next === "output" ? null : next })}
        />
      </div>
      {tab === "output" ? (
        <LogLines
          key={url}
          url={url}
          stackId={id}
          names={names}
          onHide={only.length === 1 || names.length === 1 ? undefined : hideService}
        />
      ) : (
        <div className="min-h-0 grow">
          {tab === "logs" ? <LogsView subject={subject} /> : <ErrorsView subject={subject} />}
        </div>
      )}
    </div>
  );
}

function without(names: string[], name: string): string[] {
  return names.filter((other) => other !== name);
}
