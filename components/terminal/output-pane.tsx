import type { Terminal } from "@xterm/xterm";
import { clsx } from "clsx";
import { ChartLine, ChevronsDown, Copy, History, Search, SquareTerminal } from "lucide-react";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { Tabs } from "radix-ui";
import { type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { toast } from "sonner";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { useMay } from "../api/caller";
import { RequestsTab, useHasRequestsTab } from "../previews/requests-tab";
import { runCommand, useCommands } from "../shell/commands";
import { InPalette } from "../shell/in-palette";
import { copyText } from "../ui/clipboard";
import { IconButton } from "../ui/icon-button";
import { Kbd } from "../ui/kbd";
import { HistoryPager, preloadTabs, RunCharts, RunLogs } from "./deferred-tabs";
import { FindBar } from "./find-bar";
import { NEWEST, useHistoryPlace } from "./history-position";
import { otherHolder } from "./keyboard";
import { bindKeys, terminalShortcut } from "./keys";
import { KeyboardBar, KeyboardRequests } from "./keyboard-bar";
import { OutputNotice } from "./output-notice";
import { usePlaceLinks } from "./place-links";
import { Placeholder } from "./placeholder";
import { StdinLine } from "./stdin-line";
import { TypeAhead } from "./type-ahead";
import { TouchKeys } from "./touch-keys";
import { useOpenPlace } from "./use-open-place";
import { useTerminalSession } from "./use-terminal-session";
import { Watchers } from "./watchers";

const OTHER_TABS = ["logs", "errors", "metrics", "requests"] as const;
const TAB =
  "h-full cursor-pointer border-y-2 border-transparent px-2 max-sm:px-1 text-xs font-medium text-muted hover:text-ink focus-visible:rounded-lg focus-visible:-outline-offset-4 aria-selected:border-b-accent aria-selected:text-ink";

/** A run's live output, its history, its records, its metrics and its requests. Give it the run's id as its key. */
export function OutputPane({ run }: { run: ProcessInfo }): ReactNode {
  const { process_id: processId, show_in_terminal: isPty } = run;
  const mayType = useMay()("write_process_input");
  const { container, session, state } = useTerminalSession(processId, isPty, { mayType });
  const terminal = session?.terminal;
  const place = useHistoryPlace();
  const setHistory = place.moveTo;
  const history = place.position !== null || place.line !== null;
  const [otherTab, setOtherTab] = useQueryState("tab", parseAsStringLiteral(OTHER_TABS));
  const hasRequests = useHasRequestsTab(processId) || otherTab === "requests";
  const tabs = {
    live: isPty ? "Terminal" : "Output",
    history: "History",
    logs: "Logs",
    errors: "Errors",
    metrics: "Metrics",
    ...(hasRequests && { requests: "Requests" }),
  };
  const tab = otherTab ?? (history ? "history" : "live");
  const openTab = (next: string): void => {
    void setOtherTab(OTHER_TABS.find((name) => name === next) ?? null);
    setHistory(next === "history" ? NEWEST : null);
  };
  const [finding, setFinding] = useState(false);
  const findInput = useRef<HTMLInputElement>(null);
  const liveTab = useRef<HTMLButtonElement>(null);
  const running = run.status === "RUNNING";

  const find = useCallback(() => {
    flushSync(() => setFinding(true));
    findInput.current?.focus();
    findInput.current?.select();
  }, []);
  const closeFind = (): void => {
    setFinding(false);
    terminal?.focus();
  };

  useEffect(() => {
    if (!session) return;
    bindKeys(session.terminal, {
      isInteractive: () => session.interactive,
      copy: () => copySelection(session.terminal),
      find,
      leave: () => runCommand("list.focus") || liveTab.current?.focus(),
    });
  }, [session, find]);

  const openPlace = useOpenPlace(run.working_directory);
  usePlaceLinks(terminal, openPlace);

  // Not while someone is typing elsewhere, or moving through the list with the arrow keys.
  const takesKeys = isPty && running && mayType;
  useEffect(() => {
    const busy = document.activeElement?.matches("input, textarea, [role=listbox]:focus-visible");
    if (!takesKeys || !terminal) return;
    const typedAhead = TypeAhead.takeFor(processId);
    if (!busy || typedAhead !== undefined) terminal.focus();
    if (typedAhead) terminal.input(typedAhead);
  }, [terminal, takesKeys, processId]);

  const together = running &&
    session &&
    state.presence && { presence: state.presence, act: session.keyboard.act };
  const isWatching = otherHolder(state.presence) !== undefined;

  const group = "This run";
  useCommands([
    { id: "run.metrics", group, label: "Show metrics", icon: ChartLine, run: () => openTab("metrics") },
  ]);
  useCommands(
    tab !== "live"
      ? [
          {
            id: "output.live",
            group,
            label: "Show live output",
            icon: SquareTerminal,
            run: () => openTab("live"),
          },
        ]
      : [
          {
            id: "output.focus",
            group,
            label: "Focus the output",
            icon: SquareTerminal,
            run: () => terminal?.focus(),
          },
          { id: "output.find", group, label: "Find in output", icon: Search, key: "f", run: find },
          {
            id: "output.history",
            group,
            label: "Show history",
            icon: History,
            run: () => setHistory(NEWEST),
          },
        ],
  );

  return (
    <Tabs.Root value={tab} onValueChange={openTab} className="group/output flex h-full flex-col">
      <div className="flex h-9 shrink-0 items-center gap-1 border-b px-2">
        <Tabs.List
          aria-label="Output"
          onPointerEnter={preloadTabs}
          className="flex h-full overflow-x-auto [scrollbar-width:none]"
        >
          {Object.entries(tabs).map(([value, name]) => (
            <InPalette key={value} label={value === tab ? "" : name}>
              <Tabs.Trigger ref={value === "live" ? liveTab : undefined} value={value} className={TAB}>
                {name}
              </Tabs.Trigger>
            </InPalette>
          ))}
        </Tabs.List>
        {tab === "live" && <OutputNotice state={state} onShowHistory={setHistory} />}
        <span className="grow" />
        {takesKeys && !isWatching && (
          <span className="hidden px-2 text-xs whitespace-nowrap text-muted lg:pointer-fine:group-has-[.xterm.focus]/output:block">
            <Kbd>Ctrl+Shift+L</Kbd> leaves the terminal
          </span>
        )}
        {together && <Watchers {...together} mayType={takesKeys} />}
        {!isPty && !otherTab && (
          <span className="mx-2 border-l-3 border-danger bg-danger/8 px-1.5 text-xs text-muted max-sm:hidden">
            stderr
          </span>
        )}
        {tab === "live" && (
          <div className="flex">
            <IconButton icon={Search} label="Find" shortcut={terminalShortcut("F")} onClick={find} />
            <IconButton
              icon={Copy}
              label="Copy selection"
              shortcut={terminalShortcut("C")}
              onClick={() => copySelection(terminal)}
            />
            <IconButton
              icon={ChevronsDown}
              label="Scroll to the end"
              onClick={() => terminal?.scrollToBottom()}
            />
          </div>
        )}
      </div>

      <div className="relative min-h-0 grow">
        {/* It keeps its size behind the other tabs, so that the program is not resized. */}
        <Tabs.Content
          value="live"
          forceMount
          tabIndex={-1}
          className={clsx("absolute inset-0 flex flex-col outline-none", tab !== "live" && "invisible")}
        >
          <div className="relative min-h-0 grow">
            <div
              ref={container}
              className="absolute inset-0 isolate box-content overflow-auto pt-2 pb-1 pl-3 [&>.xterm]:min-w-fit"
            />
            <Placeholder state={state} isPty={isPty} />
            {takesKeys && together && <KeyboardRequests {...together} />}
            {finding && session && (
              <FindBar terminal={session.terminal} inputRef={findInput} onClose={closeFind} />
            )}
          </div>
          {running && !isPty && mayType && <StdinLine processId={processId} />}
          {takesKeys && together && <KeyboardBar {...together} />}
          {takesKeys && !isWatching && terminal && <TouchKeys terminal={terminal} />}
        </Tabs.Content>
        <Tabs.Content value="history" tabIndex={-1} className="absolute inset-0 bg-canvas outline-none">
          {history && (
            <HistoryPager
              processId={processId}
              running={state.phase !== "ended"}
              place={place}
              onOpenPlace={openPlace}
            />
          )}
        </Tabs.Content>
        {(tab === "logs" || tab === "errors") && (
          <Tabs.Content value={tab} tabIndex={-1} className="absolute inset-0 bg-canvas outline-none">
            <RunLogs run={run} tab={tab} />
          </Tabs.Content>
        )}
        <Tabs.Content value="metrics" className="absolute inset-0 overflow-y-auto bg-canvas">
          <RunCharts run={run} />
        </Tabs.Content>
        <Tabs.Content value="requests" className="absolute inset-0 overflow-y-auto bg-canvas">
          <RequestsTab processId={processId} />
        </Tabs.Content>
      </div>
    </Tabs.Root>
  );
}

function copySelection(terminal: Terminal | undefined): void {
  if (terminal?.hasSelection()) void copyText(terminal.getSelection(), "Selection");
  else toast("Select some output first.", { id: "clipboard" });
}
