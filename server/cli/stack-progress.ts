import type { Command } from "commander";
import pTimeout from "p-timeout";
import { stackTitle } from "../../shared/project-label";
import { awaitsChange, isMoving, RUNS_AT_A_CHANGE } from "../../shared/service-states";
import type { EditAction, ServiceInfo, ServiceState, StackInfo } from "../plugins/stacks/schemas";
import { withTypedFlags } from "./advice";
import type { Client } from "./client";
import { parseNumber } from "./command";
import { printServiceLinks } from "./preview-links";
import { asPlainText, coloured, type Tone } from "./print";

const POLL_MS = 100;
const TONES: Partial<Record<ServiceState, Tone>> = {
  running: "green",
  ready: "green",
  restarting: "yellow",
  skipped: "yellow",
  failed: "red",
};
const ACTIONS: EditAction[] = ["remove", "stop", "restart", "start", "add", "update"];

export interface WaitFlags {
  wait: boolean;
  timeout: number;
}

export function withWaitOptions(command: Command): Command {
  return command
    .option("--no-wait", "return at once")
    .option("--timeout <seconds>", "how long to wait", parseNumber, 300);
}

/** Shows the progress of the named services, or of all, and fails if one does not come up. */
export async function awaitServices(
  client: Client,
  started: StackInfo,
  services: string[],
  { wait, timeout }: WaitFlags,
  shown?: Map<string, string>,
): Promise<void> {
  warn(started.warnings);
  const awaited = { stack_id: started.stack_id, services, wait: true, max_wait_seconds: timeout };
  const settling = wait ? client.call("stack_status", awaited) : Promise.resolve(started);
  const stack = await showProgress(client, started, settling, shown);
  warn(stack.warnings.filter((warning) => !started.warnings.includes(warning)));
  const edit = describeEdit(stack);
  if (edit) console.error(asPlainText(edit));
  if (wait) await printServiceLinks(client, stack);

  const down = wait ? stack.services.filter(isDown) : [];
  const hint = down.every(({ state }) => state === "skipped")
    ? withTypedFlags("`porthole up NAME` starts a service with what it depends on.")
    : withTypedFlags("`porthole logs NAME` shows a service's output.");
  if (down.length > 0)
    throw new Error(asPlainText(`Not up: ${down.map(({ name }) => name).join(", ")}. ${hint}`));
  if (stack.services.every(({ state }) => state === "disabled"))
    throw new Error("Nothing was started, since every service is disabled.");
}

function isDown(service: ServiceInfo): boolean {
  return Boolean(service.crash_loop) || isMoving(service) || ["failed", "skipped"].includes(service.state);
}

export function warn(warnings: string[]): void {
  for (const warning of warnings) console.error(asPlainText(`Warning: ${warning}`));
}

export function describeEdit({ changes }: StackInfo): string | undefined {
  if (!changes) return undefined;
  const parts = ACTIONS.flatMap((kind) => {
    const names = changes.filter(({ action }) => action === kind).map(({ service }) => service);
    return names.length > 0 ? `${kind} ${names.join(", ")}` : [];
  });
  return withTypedFlags(`The file or a variable has changed. \`porthole apply\` will ${parts.join("; ")}.`);
}

export function describeGone(stack: StackInfo): string {
  return withTypedFlags(
    `The folder of ${stackTitle(stack)} has gone. \`porthole down --gone\` stops and removes such stacks.`,
  );
}

export function toneOf({ state, crash_loop }: ServiceInfo): Tone | undefined {
  return crash_loop ? "red" : TONES[state];
}

/** For `showProgress`, which then prints only what changes. */
export function shownAlready({ services }: StackInfo): Map<string, string> {
  return new Map(services.map((service) => [service.name, describe(service)]));
}

/** Prints each change of a service until `work` is done, and resolves with its result. */
export async function showProgress(
  client: Client,
  from: StackInfo,
  work: Promise<StackInfo>,
  shown = new Map<string, string>(),
): Promise<StackInfo> {
  const width = Math.max(...from.services.map(({ name }) => name.length));
  const print = (stack: StackInfo): void => {
    for (const service of stack.services) {
      const line = describe(service);
      if (shown.get(service.name) !== line)
        console.log(
          `${asPlainText(service.name.padEnd(width))}  ${coloured(asPlainText(line), toneOf(service))}`,
        );
      shown.set(service.name, line);
    }
  };

  let current = from;
  for (;;) {
    print(current);
    const result = await pTimeout(work, { milliseconds: POLL_MS, message: false });
    current = result ?? (await client.call("stack_status", { stack_id: from.stack_id }));
    if (result) break;
  }
  print(current);
  return current;
}

/** Why it is as it is, which file last restarted it, and when it runs next. */
export function noteOn(service: ServiceInfo): string {
  const { reason, changed_file: file, next_run_time: next } = service;
  const nextRun = awaitsChange(service)
    ? RUNS_AT_A_CHANGE
    : next && `Next run: ${new Date(next).toLocaleString()}.`;
  return [reason && withTypedFlags(reason), file && `Restarted for ${file}.`, nextRun]
    .filter(Boolean)
    .join(" ");
}

function describe(service: ServiceInfo): string {
  const { state, stopping } = service;
  return stopping ? "stopping" : `${state.padEnd("restarting".length)}  ${noteOn(service)}`.trimEnd();
}
