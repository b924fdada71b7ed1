import type { ExtensionPoint } from "../../kernel/extensions";
import type { ProcessEntry, ProcessIdentity } from "../../system/process-table";
import type { IdeHealth, RunningIdeInfo } from "./schemas";

export type RunningIde = ProcessIdentity & Pick<RunningIdeInfo, "kind" | "name" | "version" | "path">;

export interface HealthQuery {
  samples: number;
  /** With `offset`, which of the freezes. It also bounds the errors. */
  limit: number;
  offset: number;
  stackDepth: number;
  /** A logged message can hold anything, a secret too. */
  withMessages: boolean;
}

export interface AttachedIde extends ProcessIdentity {
  id: string;
  name: string;
  health(query: HealthQuery, signal: AbortSignal): Promise<IdeHealth>;
  /** Returns warnings. */
  detach(): Promise<string[]>;
}

export interface Attachment {
  ide: AttachedIde;
  /** Present if the Inspector can show it. */
  pageId?: string;
  warnings: string[];
}

/** Programs that are found, and looked into, in the same way. */
export interface IdeFamily {
  name: string;
  /** Those of `processes` that are of this family and of the server's account. */
  recognise(processes: ProcessEntry[]): Promise<RunningIde[]>;
  /** Attaching again changes nothing, and gives the same IDE. */
  attach(ide: RunningIde): Promise<Attachment>;
  attached(): AttachedIde[];
}

export const ideFamiliesPoint: ExtensionPoint<IdeFamily> = {
  id: "porthole.ideFamilies",
  description: "Kinds of running IDE that Porthole can attach to.",
  nameOf: (family) => family.name,
};
