import { hasFailed } from "../../../../shared/run-filter";
import type { PluginContext } from "../../../kernel/plugin";
import { isMemoryOverrun } from "../../../system/memory-overrun";
import {
  type FailureMark,
  type ProcessEvent,
  type ProcessInfo,
  processesPlugin,
} from "../../processes/plugin";
import type { Services } from "../../services";
import { type StackEvent, stacksPlugin } from "../../stacks/plugin";
import type { Alerts } from "../alerts";
import { aboutRun } from "../links";
import { lookRepeatedly } from "../repeat";
import type { AlertType } from "../schemas";
import { nameOfRun, nameWithin } from "../wording";
import { Incidents } from "./incidents";

const LOOK_MS = 1000;
/** A run whose end the database refused at first is stored later, with no event. */
const LOOKS_BETWEEN_READS = 10;
const INTERRUPTED_CODE = 130;
const SHELL = /^\s*(?:exec )?'?(?:\S*\/)?(?:(?:a|ba|c|da|fi|k|tc|z)?sh|nu)'?(?: -[-\w]+)*\s*$/;

/** Reads failures from a stored mark, so each is told once, whether or not the server was up for it. */
export async function watchFailedRuns(alerts: Alerts, context: PluginContext<Services>): Promise<void> {
  const [processes, stacks] = [context.use(processesPlugin), context.use(stacksPlugin)];
  const incidents = new Incidents(alerts, stacks);
  const marks = alerts.notes<FailureMark>("failures");
  // What failed before there were alerts is history.
  let mark = marks.get("mark") ?? (await processes.failuresSince(undefined)).mark;
  marks.set("mark", mark);
  let looksUntilRead = 0;

  const judge = (run: ProcessInfo): void => {
    const { exit_code: code } = run;
    const managedBy = run.managed_by?.type === "chat" ? undefined : run.managed_by;
    const service = managedBy && stacks.standingOf(managedBy);
    const isSuccess = run.end_reason === "exited" && service?.successCodes.some((one) => one === code);
    if (isSuccess || isAgentsErrand(run) || isEndedByHand(run)) return;
    const name = service?.stack ? nameWithin(service.name, service.stack) : nameOfRun(run);
    const [type, words] = failureOf(run);
    const alert = { type, title: `${name} ${words}`, time: run.end_time, ...aboutRun(run.process_id) };
    if (managedBy) incidents.onFailure(managedBy, name, alert, (run.end_time ?? 0) - run.start_time);
    else alerts.raise(alert);
  };

  const look = lookRepeatedly(context, LOOK_MS, async () => {
    // Before the read, which then has every failure that led to these standings.
    const review = incidents.prepareReview();
    if (looksUntilRead-- <= 0) {
      looksUntilRead = LOOKS_BETWEEN_READS;
      const { runs, mark: next } = await processes.failuresSince(mark);
      mark = next;
      for (const run of runs) judge(run);
      if (runs.length > 0) {
        marks.set("mark", mark);
        readSoon();
      }
    }
    review();
  });
  const readSoon = (): void => {
    looksUntilRead = 0;
    look();
  };

  context.subscribe<ProcessEvent>("process.changed", ({ data }) => {
    if (data && hasFailed(data)) readSoon();
  });
  context.subscribe<StackEvent>("stack.changed", () => {
    incidents.checkProbes();
    look();
  });
  look();
}

/** An agent runs tests and searches all day, and reads their exit codes itself. */
function isAgentsErrand({ started_by, name, managed_by, end_reason }: ProcessInfo): boolean {
  const isEverydayEnd = end_reason === "exited" || end_reason === "timed_out";
  const isErrand = managed_by
    ? managed_by.type === "chat"
    : started_by.kind === "agent" && name === undefined;
  return isErrand && isEverydayEnd;
}

/** Someone at its terminal pressed Ctrl-C, or left a shell, which exits with the code of its last command. */
function isEndedByHand({ show_in_terminal, command, end_reason, exit_code, signal }: ProcessInfo): boolean {
  if (!show_in_terminal) return false;
  if (end_reason === "signaled") return signal === "SIGINT";
  return end_reason === "exited" && (exit_code === INTERRUPTED_CODE || SHELL.test(command));
}

/** A stop's cause may quote what a probe printed, so it only chooses among fixed words. */
function failureOf({ end_reason, stop_cause, signal, exit_code }: ProcessInfo): [AlertType, string] {
  if (end_reason === "timed_out") return ["limit", "was stopped at its time limit"];
  if (stop_cause && isMemoryOverrun(stop_cause)) return ["limit", "was stopped at its memory limit"];
  const probe = stop_cause && /^The (readiness|liveness) probe/.exec(stop_cause)?.[1];
  if (probe) return ["probe_failed", `failed its ${probe} probe`];
  if (stop_cause) return ["crash", "was stopped by Porthole"];
  if (end_reason === "lost") return ["crash", "was lost when its runner died or the box restarted"];
  return ["crash", signal ? `was ended by ${signal}` : `crashed with exit code ${exit_code}`];
}
