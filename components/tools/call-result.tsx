import { memo, type ReactNode, useState } from "react";
import { isObject } from "@/shared/json";
import { FormError } from "../ui/field";
import { Segmented } from "../ui/segmented";
import { CallIcon, callLook, CallTime } from "./call-status";
import { ContentBlock, splitContent, TextBlock } from "./content-block";
import { formatJson } from "./json";
import type { Call } from "./workbench";

export const RESULT_ID = "tool-result";
const MAX_BLOCKS = 100;

/** Memoised, because a result may be large and the form beside it changes at every key. */
export const CallResult = memo(function CallResult({ call }: { call?: Call }): ReactNode {
  const [view, setView] = useState<"content" | "json">("content");
  const outcome = call?.outcome;
  const content = outcome?.state === "succeeded" ? splitContent(outcome.output) : undefined;

  return (
    <section id={RESULT_ID} aria-label="Result" className="flex flex-col gap-3">
      <div className="flex min-h-7 flex-wrap items-center gap-x-3 gap-y-1">
        <h3 className="font-semibold">Result</h3>
        <p className="mr-auto flex items-center gap-1.5 text-xs text-muted">
          {call && <CallIcon call={call} />}
          <output className="font-medium">{call && callLook(call).label}</output>
          {outcome?.state === "failed" && <span className="font-mono">{outcome.code}</span>}
          {call && <CallTime call={call} />}
        </p>
        {content && (
          <Segmented
            label="Show the result as"
            value={view}
            options={{ content: "Content", json: "JSON" }}
            onChange={setView}
          />
        )}
      </div>
      {!outcome && (
        <p className="rounded-lg border border-dashed p-6 text-center text-muted">
          Run the tool, and its result appears here.
        </p>
      )}
      {outcome?.state === "failed" && <FormError>{outcome.message}</FormError>}
      {outcome?.state === "cancelled" && (
        <p className="text-muted">The tool was asked to stop. What it had already done stays done.</p>
      )}
      {content && view === "content" ? (
        <>
          {content.blocks.slice(0, MAX_BLOCKS).map((block, index) => (
            <ContentBlock key={index} block={block} />
          ))}
          {content.blocks.length > MAX_BLOCKS && (
            <p className="text-muted">{content.blocks.length - MAX_BLOCKS} more blocks are in the JSON.</p>
          )}
          {Object.keys(content.rest).length > 0 && (
            <TextBlock label="Other fields" text={formatJson(content.rest)} />
          )}
        </>
      ) : (
        outcome?.state === "succeeded" && (
          <>
            <ScriptTexts output={outcome.output} />
            <TextBlock label="Output" text={formatJson(outcome.output ?? null)} />
          </>
        )
      )}
    </section>
  );
});

/** A script's error and what it printed have many lines, which JSON would run together. */
function ScriptTexts({ output }: { output: unknown }): ReactNode {
  if (!isObject(output) || typeof output.ok !== "boolean") return null;
  return Object.entries({ Error: output.error, Printed: output.stdout }).map(
    ([label, text]) =>
      typeof text === "string" && text !== "" && <TextBlock key={label} label={label} text={text} />,
  );
}
