import { join as joinWords } from "shlex";
import { commandFor } from "../../access/masking";
import type { Caller, Can } from "../../kernel/caller";
import { processTable } from "../../system/process-table";
import { authorOf, type OwnedProcess, processResource } from "../processes/plugin";
import { hostResource, type OfRun, type ProcessUsage } from "./schemas";
import { type Measured, percentOf, toTenths } from "./snapshot";

const MAX_COMMAND_LENGTH = 200;

/** What one caller is told about the box's processes. Arguments may hold secrets, so only operators get them. */
export class Disclosure {
  readonly #seesArguments: boolean;

  constructor(
    private readonly can: Can,
    private readonly caller: Caller,
  ) {
    this.#seesArguments = can(caller, { role: "operator" }, hostResource());
  }

  identity({ pid, name, run }: OwnedProcess): Pick<ProcessUsage, "pid" | "name" | "command"> {
    // A service's arguments have its stack's variables filled in, which no name marks as secrets.
    const isFilledIn = run !== undefined && run.info.command !== run.state.command;
    // Programs such as npm put their arguments in their name.
    if (!this.#seesArguments || (isFilledIn && this.caller.kind === "agent"))
      return { pid, name: name.replace(/\s.*/s, "") };
    const words = processTable.argumentsOf(pid);
    const shown = (text: string): string => commandFor(this.caller, text, run && authorOf(run.state.label));
    // Only with its quotes does a secret that has a space show where it ends.
    const quoted = joinWords(words);
    const command = shown(shown(quoted) === quoted ? words.join(" ") : quoted);
    return { pid, name: shown(name), command: command.slice(0, MAX_COMMAND_LENGTH) || undefined };
  }

  usage({ process, spentMs }: Measured, durationMs: number): ProcessUsage {
    return {
      ...this.identity(process),
      cpu_percent: toTenths(percentOf(spentMs, durationMs)),
      memory_bytes: process.residentBytes,
    };
  }

  run({ run }: OwnedProcess): OfRun {
    if (!run || !this.can(this.caller, { role: "viewer" }, processResource(run.id))) return {};
    const { name, startedBy, projectName, branch } = run.state.label;
    return {
      process_id: run.id,
      run_name: name,
      project_name: projectName,
      branch,
      started_by: startedBy.name,
    };
  }
}
