import type { LucideIcon } from "lucide-react";
import { useEffect, useId, useSyncExternalStore } from "react";

/** In the order in which the palette lists them. */
export const COMMAND_GROUPS = [
  "Actions",
  "This run",
  "This stack",
  "This view",
  "This chat",
  "Go to",
  "Start",
  "Stacks",
  "Runs",
  "Views",
  "Chats",
  "IDEs",
  "Settings",
  "On this page",
  "Tools",
  "Hosts",
  "Account",
] as const;

export interface Command {
  id: string;
  group: (typeof COMMAND_GROUPS)[number];
  label: string;
  icon: LucideIcon;
  /** Shown after the label, and searched. */
  detail?: string;
  /** Searched, but not shown. */
  keywords?: string;
  /** A single key that runs the command whenever no text is being typed. */
  key?: string;
  /** For a control of the page: the view or dialog that it is in. A higher one covers a lower. */
  layer?: number;
  /** For a control of the page, which the screen's size may hide. */
  isShown?: () => boolean;
  run: () => unknown;
}

const commandsByOwner = new Map<string, Command[]>();
const listeners = new Set<() => void>();
/** Undefined after a change, until they are next asked for. */
let gathered: Command[] | undefined;

/** Offers commands for as long as the calling component is mounted. */
export function useCommands(commands: Command[]): void {
  const owner = useId();
  useEffect(() => {
    commandsByOwner.set(owner, commands);
    publish();
  }, [owner, commands]);
  useEffect(
    () => () => {
      commandsByOwner.delete(owner);
      publish();
    },
    [owner],
  );
}

export function useAllCommands(): Command[] {
  return useSyncExternalStore(subscribe, allCommands);
}

/** Returns false if nothing on the page offers that command. */
export function runCommand(id: string): boolean {
  const command = allCommands().find((candidate) => candidate.id === id);
  command?.run();
  return command !== undefined;
}

export function commandForKey(key: string): Command | undefined {
  return allCommands().find((command) => command.key === key);
}

function allCommands(): Command[] {
  return (gathered ??= [...commandsByOwner.values()].flat());
}

/** Every control of a view may declare itself in one render, so listeners are told once. */
function publish(): void {
  if (gathered) queueMicrotask(() => listeners.forEach((listener) => listener()));
  gathered = undefined;
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
