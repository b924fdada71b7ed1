import { useSyncExternalStore } from "react";
import type { JsonObject } from "@/shared/json";
import { type Client, errorCode } from "../api/client";
import { useClient } from "../api/provider";
import type { Entry } from "./form/entry";

const MAX_CALLS = 50;

type Outcome =
  | { state: "running" }
  | { state: "succeeded"; elapsedMs: number; output: unknown }
  | { state: "failed"; elapsedMs: number; message: string; code?: string }
  | { state: "cancelled"; elapsedMs: number };

export interface Call {
  id: number;
  tool: string;
  input: JsonObject;
  startTime: number;
  outcome: Outcome;
  cancel: () => void;
}

/** What a tool's pane holds, so that it is still there after a look at another tool or view. */
interface Pane {
  entry?: Entry;
  shownCallId?: number;
}

/** Inputs and results may hold secrets, so they are kept here alone: never in the URL or in storage. */
class Workbench {
  /** Newest first. */
  calls: Call[] = [];
  readonly #panes = new Map<string, Pane>();
  readonly #listeners = new Set<() => void>();
  #version = 0;
  #lastCallId = 0;

  constructor(private readonly client: Client) {}

  readonly version = (): number => this.#version;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  pane(tool: string): Pane {
    return this.#panes.get(tool) ?? {};
  }

  updatePane(tool: string, change: Pane): void {
    this.#panes.set(tool, { ...this.pane(tool), ...change });
    this.#publish();
  }

  async run(tool: string, input: JsonObject): Promise<void> {
    const controller = new AbortController();
    const id = (this.#lastCallId += 1);
    const cancel = (): void => controller.abort();
    const call: Call = { id, tool, input, startTime: Date.now(), outcome: { state: "running" }, cancel };
    this.calls = [call, ...this.calls].filter((other, index) => index < MAX_CALLS || isRunning(other));
    this.updatePane(tool, { shownCallId: id });

    const outcome = await this.#send(tool, input, controller.signal);
    this.calls = this.calls.map((other) => (other === call ? { ...call, outcome } : other));
    this.#publish();
  }

  /** Those of one tool, or all. A call that is under way stays, so that it can be cancelled. */
  forgetCalls(tool?: string): void {
    this.calls = this.calls.filter((call) => isRunning(call) || (tool !== undefined && call.tool !== tool));
    this.#publish();
  }

  async #send(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    const start = performance.now();
    try {
      const output = await this.client.rpc.anyTool.mutate({ name, input }, { signal });
      return { state: "succeeded", elapsedMs: performance.now() - start, output };
    } catch (error) {
      const elapsedMs = performance.now() - start;
      if (signal.aborted) return { state: "cancelled", elapsedMs };
      return { state: "failed", elapsedMs, message: (error as Error).message, code: errorCode(error) };
    }
  }

  #publish(): void {
    this.#version += 1;
    for (const listener of this.#listeners) listener();
  }
}

export function isRunning(call: Call): boolean {
  return call.outcome.state === "running";
}

/** By client, so that nothing outlives a sign-in. */
const workbenches = new WeakMap<Client, Workbench>();

export function useWorkbench(): Workbench {
  const client = useClient();
  const workbench = workbenches.get(client) ?? new Workbench(client);
  workbenches.set(client, workbench);
  useSyncExternalStore(workbench.subscribe, workbench.version);
  return workbench;
}
