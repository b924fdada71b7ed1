import { Command, InvalidArgumentError } from "commander";
import { messageOf } from "../kernel/errors";
import { inheritedEnvironment, isOfOneShell } from "../plugins/processes/environment";
import { Home } from "../store/home";
import { withTypedFlags } from "./advice";

/** What follows `porthole`, and what it does. */
export type Example = [words: string, effect: string];

export function listExamples(examples: Example[]): string {
  const width = Math.max(...examples.map(([words]) => words.length));
  const lines = examples.map(([words, effect]) => `  porthole ${words.padEnd(width)}  ${effect}`);
  return `\nExamples:\n${lines.join("\n")}`;
}

/** A subcommand that takes `--home`. */
export function defineCommand(name: string, description: string, examples: Example[]): Command {
  return new Command(name)
    .description(description)
    .addHelpText("after", listExamples(examples))
    .showHelpAfterError("Add --help to see how it is used.")
    .option("--home <dir>", "Porthole's home directory (default: $PORTHOLE_HOME or ~/.porthole)");
}

export function homeOf(command: Command): Home {
  return new Home(command.optsWithGlobals<{ home?: string }>().home);
}

export function reportFailure(error: unknown): void {
  const isFolderGone = (error as NodeJS.ErrnoException | undefined)?.syscall === "uv_cwd";
  const message = isFolderGone
    ? "The current directory has been deleted. Change to another."
    : messageOf(error);
  console.error(`porthole: ${withTypedFlags(message)}`);
}

/** Acts on all at once. One that fails is reported, and holds up no other. */
export async function forEachNamed(names: string[], act: (name: string) => Promise<void>): Promise<void> {
  const report = (error: unknown): void => {
    reportFailure(error);
    process.exitCode = 1;
  };
  await Promise.all(names.map((name) => act(name).catch(report)));
}

export function parseNumber(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError("Expected a number, 0 or more.");
  return Number(text);
}

export function parseCount(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function sharedEnvironment(): Record<string, string> {
  return Object.fromEntries(Object.entries(inheritedEnvironment()).filter(([name]) => !isOfOneShell(name)));
}
