import type { ExtensionPoint } from "../../kernel/extensions";
import type { ProcessEntry, ProcessIdentity } from "../../system/process-table";
import type { Member } from "./process-tree";
import type { IdeHealth, IdeProcess, IdeProfile, RunningIdeInfo } from "./schemas";

/** What is attached to, and what an agent gets leave for. */
export type Program = ProcessIdentity & { name: string };

/** `attached` is for a family whose attach holds also while the program has no window. */
export type RunningIde = Program &
  Omit<RunningIdeInfo, "attached" | "ide_id" | "process_id" | "windows"> & { attached?: boolean };

export interface HealthQuery {
  samples: number;
  /** With `offset`, which of the freezes. It also bounds the errors. */
  limit: number;
  offset: number;
  stackDepth: number;
  /** A logged message can hold anything, a secret too. */
  withMessages: boolean;
}

export const WITHHELD_ERROR =
  "An error was logged. Operators can read it, and so can an agent that has itself attached the IDE.";

export interface ProfileQuery {
  durationMs: number;
  /** How many of each plugin's hottest. */
  functions: number;
}

/** Where the time of the thread that runs the plugins went. */
export type ThreadProfile = Omit<IdeProfile, "plugins" | "total" | "cpu_percent" | "other_children_ms"> & {
  plugins: Omit<IdeProfile["plugins"][number], "children_ms" | "percent">[];
};

/** What a process is to its IDE. */
export type Purpose = Pick<IdeProcess, "role" | "plugin_id" | "window" | "ide_id" | "abandoned">;

export interface AttachedIde extends ProcessIdentity {
  id: string;
  name: string;
  /** The IDE itself, or the program that it is a window of. */
  program: Program;
  health(query: HealthQuery, signal: AbortSignal): Promise<IdeHealth>;
  profile?: (query: ProfileQuery, signal: AbortSignal) => Promise<ThreadProfile>;
}

export interface Attachment {
  /** A program with windows of their own may have none, or several. */
  ides: AttachedIde[];
  /** Present if the Inspector can show it. */
  pageId?: string;
  warnings: string[];
}

/** Programs that are found, and looked into, in the same way. */
export interface IdeFamily {
  name: string;
  /** What an agent can do once a person lets it into one of these, for the request to say. */
  leave: string;
  /** Those of `processes` that are of this family and of the server's account. */
  recognise(processes: ProcessEntry[]): Promise<RunningIde[]>;
  /** The program that a process is a part of, such as a window's. */
  around?(entry: ProcessEntry): Promise<RunningIde | undefined>;
  /** By pid, for the tree of one of its programs. */
  purposes?(tree: Member[]): Promise<Map<number, Purpose>>;
  /** Attaching again changes nothing, and gives the same IDEs. */
  attach(program: RunningIde, signal: AbortSignal): Promise<Attachment>;
  /** Returns warnings. */
  detach(program: Program): Promise<string[]>;
  attached(): AttachedIde[];
}

export const ideFamiliesPoint: ExtensionPoint<IdeFamily> = {
  id: "porthole.ideFamilies",
  description: "Kinds of running IDE that Porthole can attach to.",
  nameOf: (family) => family.name,
};
