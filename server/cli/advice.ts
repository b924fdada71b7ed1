/** A command that is suggested must lead to the same server as the one that was typed. */
import { resolve } from "node:path";
import type { Command } from "commander";
import { join as shellWords } from "shlex";

/** `porthole` at the start of a command, and the words that may name its subcommand. One for "on the box" is let be. */
const SUGGESTION = /(?<=`|^ {2}|: )porthole(?=[ `])(?![^`]*` on the box)((?: [a-z]+(?=[ `]|$)){0,2})/gm;
/** For these, --project is not the project in which to act. */
const WITH_OTHER_PROJECT = ["ps", "serve"];

type TypedFlags = Partial<Record<"home" | "dir" | "url" | "on" | "project", string>> & {
  file?: string | string[];
};

let typed: { program: Command; command: Command } | undefined;

/** A `preAction` hook of the program. */
export function noteTypedCommand(program: Command, command: Command): void {
  typed = { program, command };
}

/** Adds the flags that chose the server to each `porthole` command in `text` that takes them. */
export function withTypedFlags(text: string): string {
  return text.replaceAll(SUGGESTION, (whole, following: string) => {
    if (!typed) return whole;
    const words = following.split(" ").slice(1);
    const names = ["porthole"];
    let suggested = typed.program;
    for (const word of words) {
      const subcommand = suggested.commands.find((one) => one.name() === word);
      if (!subcommand) break;
      suggested = subcommand;
      names.push(word);
    }
    // Directly after the name, since `run` leaves what follows its command to that command.
    const flags = shellWords(flagsFor(suggested, typed.command));
    return [...names, flags, ...words.slice(names.length - 1)].filter(Boolean).join(" ");
  });
}

/** Never the token, which is a secret. */
function flagsFor(suggested: Command, command: Command): string[] {
  const { home, dir, url, on, project, file } = command.optsWithGlobals<TypedFlags>();
  const areClients = [suggested, command].every((one) => takes(one, "--on"));
  const shareProject =
    areClients && ![suggested, command].some((one) => WITH_OTHER_PROJECT.includes(one.name()));
  const values = {
    "--home": home && resolve(home),
    "--dir": dir && takes(suggested, "--dir") && resolve(dir),
    "--url": areClients && url && URL.parse(url)?.origin,
    "--on": areClients && on,
    "--project": shareProject && project,
    "--file": takes(suggested, "--file") && [file].flat()[0],
  };
  return Object.entries(values).flatMap(([flag, value]) => (value ? [flag, value] : []));
}

function takes(command: Command, flag: string): boolean {
  return command.options.some(({ long }) => long === flag);
}
