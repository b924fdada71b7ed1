import type { ReactNode } from "react";
import { Button, PlainButton } from "../ui/button";
import { RelativeTime } from "../ui/time";
import { CallIcon, callLook, CallTime } from "./call-status";
import { formEntry, jsonEntry } from "./form/entry";
import { shapeOf } from "./form/shape";
import { type ToolInfo, useToolSelection } from "./selection";
import { type Call, useWorkbench } from "./workbench";

const MAX_SHOWN_LENGTH = 200;

/** Those of every tool, or `only` those of one. Choosing a call brings back its input and its result. */
export function RecentCalls({ tools, only }: { tools: ToolInfo[]; only?: string }): ReactNode {
  const workbench = useWorkbench();
  const { select } = useToolSelection();
  const calls = workbench.calls.filter((call) => only === undefined || call.tool === only);
  if (calls.length === 0) return null;

  const load = ({ id, tool, input }: Call): void => {
    const schema = tools.find(({ name }) => name === tool)?.input_schema ?? {};
    workbench.updatePane(tool, {
      entry: formEntry(shapeOf(schema), input) ?? jsonEntry(input),
      shownCallId: id,
    });
    select(tool);
  };

  return (
    <section className="flex flex-col gap-1.5">
      <div className="flex items-center justify-between">
        <h3 className="font-semibold">Recent calls</h3>
        <Button variant="ghost" onClick={() => workbench.forgetCalls(only)}>
          Clear
        </Button>
      </div>
      <ul aria-label="Recent calls" className="divide-y overflow-hidden rounded-lg border">
        {calls.map((call) => (
          <li key={call.id}>
            <PlainButton
              aria-current={only !== undefined && workbench.pane(only).shownCallId === call.id}
              onClick={() => load(call)}
              className="relative flex h-8 w-full cursor-pointer items-center gap-2 px-2.5 text-left text-xs whitespace-nowrap text-muted hover:bg-hover aria-[current=true]:bg-selected pointer-coarse:h-10"
            >
              <CallIcon call={call} />
              <span className="sr-only">{callLook(call).label}</span>
              {only === undefined && (
                <span className="truncate font-mono font-medium text-ink">{call.tool}</span>
              )}
              <span className="flex-1 truncate font-mono">
                {JSON.stringify(call.input).slice(0, MAX_SHOWN_LENGTH)}
              </span>
              <CallTime call={call} />
              <RelativeTime time={call.startTime} />
            </PlainButton>
          </li>
        ))}
      </ul>
      <p className="text-xs text-muted">Choose one to load it. They are forgotten when this page reloads.</p>
    </section>
  );
}
