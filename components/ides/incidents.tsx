import type { ReactNode } from "react";
import type { IdeHealth, IdeThread } from "@/server/plugins/ides/schemas";
import { PalettePart } from "../shell/in-palette";
import { CodeBlock } from "../ui/code";
import { formatDuration } from "../ui/format";
import { RelativeTime } from "../ui/time";
import type { Words } from "./health-words";

/** Frames of Java or Node itself, and those with no source, say how a thread waits, and not why. */
const OF_THE_RUNTIME = /^(java|javax|jdk|sun)\.|\(node:|^[^(]+$/;
/** Of an absolute path. The whole stack has them. */
const FOLDERS = /(?<=\()\/.*\//;

/** Shows a plugin's id, as a link where there is something to link to. */
export type PluginName = (pluginId: string) => ReactNode;

interface Props {
  health: IdeHealth;
  words: Words;
  pluginName: PluginName;
}

export function formatFreeze(milliseconds: number): string {
  return milliseconds < 60_000 ? `${(milliseconds / 1000).toFixed(1)}s` : formatDuration(milliseconds);
}

export function Deadlocks({ health, words, pluginName }: Props): ReactNode {
  return health.deadlocks.map(({ threads }, place) => (
    <Part key={place} title="Deadlock" note="Each of these threads waits for the next, and none can go on.">
      {threads.map((thread, turn) => (
        <Incident key={turn} lead={thread.name} thread={thread} words={words} pluginName={pluginName}>
          <Stack thread={thread} />
        </Incident>
      ))}
    </Part>
  ));
}

export function Freezes({ health: { freezes, ui_thread }, words, pluginName }: Props): ReactNode {
  if (ui_thread === "none" && freezes.length === 0) return null;
  const note = freezes.length > 0 ? "Of half a second or more, newest first." : words.noFreezes;
  return (
    <Part title={words.freezes} note={note}>
      {freezes.map(({ start_time, duration_ms, ongoing, gc_ms, blocked_by, ...stuck }) => (
        <Incident
          key={start_time}
          lead={formatFreeze(duration_ms)}
          thread={stuck}
          cause={gc_ms > duration_ms / 2 ? "Garbage collection" : undefined}
          aside={
            ongoing ? (
              <span className="text-danger">{words.ongoing}</span>
            ) : (
              <RelativeTime time={start_time} />
            )
          }
          words={words}
          pluginName={pluginName}
        >
          {gc_ms > 0 && <p className="text-muted">Garbage collection took {formatFreeze(gc_ms)} of it.</p>}
          <PalettePart name={`The ${words.freeze} at ${new Date(start_time).toLocaleTimeString()}`}>
            {stuck.stack.length > 0 && <Stack thread={{ name: words.thread, ...stuck }} />}
            {blocked_by && <Stack thread={blocked_by} remark="held the lock that it waited for" />}
          </PalettePart>
        </Incident>
      ))}
    </Part>
  );
}

export function Errors({ health: { errors, deadlocks }, words, pluginName }: Props): ReactNode {
  const logged = errors.slice(deadlocks.length);
  if (logged.length === 0) return null;
  return (
    <Part title="Errors" note={words.errors}>
      {logged.map(({ time, message, plugin_id }, place) => (
        <li key={place} className="flex items-baseline gap-3 px-3 py-1.5">
          <span className="min-w-0 grow wrap-anywhere">
            {plugin_id && <span className="mr-3 font-medium">{pluginName(plugin_id)}</span>} {message}
          </span>
          <span className="shrink-0 text-xs text-muted">
            <RelativeTime time={time} />
          </span>
        </li>
      ))}
    </Part>
  );
}

export function PartHeading({ title, note }: { title: string; note: string }): ReactNode {
  return (
    <div className="mb-1.5 flex flex-wrap items-baseline gap-x-3">
      <h2 className="font-semibold">{title}</h2>
      <p className="text-muted">{note}</p>
    </div>
  );
}

function Part({ title, note, children }: { title: string; note: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <PartHeading title={title} note={note} />
      <ul aria-label={title} className="divide-y rounded-lg border empty:hidden">
        {children}
      </ul>
    </div>
  );
}

interface IncidentProps {
  lead: string;
  thread: Pick<IdeThread, "stack" | "plugin_id">;
  /** In place of the first telling frame. */
  cause?: string;
  aside?: ReactNode;
  words: Words;
  pluginName: PluginName;
  children: ReactNode;
}

function Incident({ lead, thread, cause, aside, words, pluginName, children }: IncidentProps): ReactNode {
  const { stack, plugin_id } = thread;
  const frame = stack.find((one) => !OF_THE_RUNTIME.test(one)) ?? stack[0];
  return (
    <li>
      <details>
        <summary className="cursor-pointer px-3 py-1.5 wrap-anywhere marker:text-muted hover:bg-panel">
          <span className="float-right ml-3 text-xs leading-5 text-muted">{aside}</span>
          <span className="mr-3 ml-1 font-medium tabular-nums">{lead}</span>{" "}
          {plugin_id && <span className="mr-3 font-medium">{plugin_id}</span>}{" "}
          <span className="font-mono text-xs text-muted">{cause ?? frame?.replace(FOLDERS, "")}</span>
        </summary>
        <div className="flex flex-col gap-2 px-3 pt-1 pb-3">
          {plugin_id && (
            <p>
              The innermost {words.plugin} code is from {pluginName(plugin_id)}.
            </p>
          )}
          {children}
        </div>
      </details>
    </li>
  );
}

function Stack({
  thread: { name, waits_for, stack },
  remark,
}: {
  thread: IdeThread;
  remark?: string;
}): ReactNode {
  const caption = [name, remark ?? (waits_for && `waits for ${waits_for}`)].filter(Boolean).join(" ");
  return <CodeBlock label={`Stack of ${name}`} caption={caption} text={stack.join("\n")} />;
}
