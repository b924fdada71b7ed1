import type { ServerResponse } from "node:http";
import type { Caller } from "../kernel/caller";
import { compressAnswer } from "../kernel/compression";
import type { Dispatcher } from "../kernel/dispatcher";
import type { CallContext, ToolDescription } from "../kernel/tool";
import { type Delivery, Workload } from "./workload";

export type DoorContext = CallContext & Delivery;

/** The dispatcher as the doors reach it: each call counts towards its credential's workload. */
export class Calls {
  readonly #workloads = new Map<string, Workload>();

  constructor(readonly dispatcher: Dispatcher) {}

  workloadOf({ credential_id: id }: Caller): Workload {
    const workload = this.#workloads.get(id) ?? new Workload(() => this.#workloads.delete(id));
    this.#workloads.set(id, workload);
    return workload;
  }

  /** `cancelled` ends this one call, where the context's signal ends all of its connection's. */
  async call(name: string, input: unknown, context: DoorContext, cancelled?: AbortSignal): Promise<unknown> {
    const isRead = this.dispatcher.find(name).effect === "read";
    const signal = cancelled ? AbortSignal.any([context.signal, cancelled]) : context.signal;
    return this.workloadOf(context.caller).run(isRead, context, () =>
      this.dispatcher.call(name, input, { ...context, signal }),
    );
  }

  /** Has the tool's answer compressed, where that is safe. A batch is no tool's name, and so never is. */
  compressAnswerOf(name: string, response: ServerResponse): void {
    const tool = this.dispatcher.tools().find((one) => one.name === name);
    if (tool?.compressible) compressAnswer(response);
  }

  describeTools(context: DoorContext, toolsets?: string): Promise<ToolDescription[]> {
    return this.workloadOf(context.caller).run(true, context, () =>
      this.dispatcher.describeTools(context.caller, toolsets),
    );
  }
}
