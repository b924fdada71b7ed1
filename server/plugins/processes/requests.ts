/** What a launch or a stop is asked with. */
import type { Caller } from "../../kernel/caller";
import type { TerminalSize } from "../../output/format";
import type { LaunchSpec, StopRequest } from "../../runner/protocol";
import type { RunLabel } from "./run-state";
import type { RunPolicy } from "./schemas";

export interface LaunchRequest extends TerminalSize {
  command: string;
  working_directory?: string;
  environment?: Record<string, string>;
  timeout_seconds: number;
  /** 0 means none. */
  memory_limit_mb?: number;
  show_in_terminal: boolean;
  name?: string;
  reader?: LaunchSpec["reader"];
  policy?: RunPolicy;
}

export type Starter = Pick<Caller, "user_id" | "name" | "kind" | "credential_id">;

export interface Origin {
  caller: Starter;
  project: string;
  authorId?: RunLabel["authorId"];
  signal?: AbortSignal;
}

export interface StopManner extends Pick<StopRequest, "cause" | "signal" | "leaderOnly"> {
  force: boolean;
  graceSeconds: number;
}
