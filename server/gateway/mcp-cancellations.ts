import { z } from "zod";

const cancellation = z.object({
  method: z.literal("notifications/cancelled"),
  params: z.object({ requestId: z.union([z.string(), z.number()]) }),
});

/** Clients of the 2025 protocols cancel a call in a request of its own, and leave the call's connection open. */
export class McpCancellations {
  readonly #open = new Map<string, Set<AbortController>>();

  /** `client` tells one client's request ids from another's. */
  async during<Result>(
    client: string,
    requestId: string | number,
    work: (cancelled: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const [key, call] = [keyOf(client, requestId), new AbortController()];
    const calls = this.#open.get(key) ?? new Set();
    this.#open.set(key, calls.add(call));
    try {
      return await work(call.signal);
    } finally {
      calls.delete(call);
      if (calls.size === 0) this.#open.delete(key);
    }
  }

  /** Any other kind of message is ignored. */
  take(client: string, message: unknown): void {
    const { data } = cancellation.safeParse(message);
    for (const call of (data && this.#open.get(keyOf(client, data.params.requestId))) ?? []) call.abort();
  }
}

function keyOf(client: string, requestId: string | number): string {
  return `${requestId} ${client}`;
}
