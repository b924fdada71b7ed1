import { LRUCache } from "lru-cache";
import { hashOf } from "../../../access/credentials";
import { PortholeError } from "../../../kernel/errors";
import type { PluginContext } from "../../../kernel/plugin";
import type { CallContext } from "../../../kernel/tool";
import type { Services } from "../../services";

const KEEP_ID_MS = 24 * 3600 * 1000;
const KEEP_RESULT_MS = 10 * 60 * 1000;
const MAX_RESULTS = 1000;

/** Runs a change once, however often it is sent with the same request id by a caller who missed the answer. */
export class Repeats {
  /** They may hold secrets, so only the fact of each call is stored. */
  readonly #results = new LRUCache<string, Promise<unknown>>({ max: MAX_RESULTS, ttlAutopurge: true });

  constructor(private readonly plugin: PluginContext<Services>) {}

  /** Undefined for a call that changes nothing. */
  call(name: string, input: unknown, context: CallContext): Promise<unknown> | undefined {
    const { caller, request_id } = context;
    const { dispatcher, services } = this.plugin;
    const tool = dispatcher.find(name);
    if (tool.effect === "read" || !dispatcher.can(caller, tool)) return undefined;
    const key = hashOf(JSON.stringify([caller.credential_id, request_id, tool.name, input ?? {}]));
    const known = this.#results.get(key);
    if (known) return known;

    // It outlives its connection, so that a repeat finds the result of a finished call.
    const signal = services.credentials.find(caller.credential_id)?.revoked ?? context.signal;
    const result = this.#claim(key).then(() => dispatcher.call(name, input, { ...context, signal }));
    this.#results.set(key, result);
    const forgetLater = (): void => void this.#results.set(key, result, { ttl: KEEP_RESULT_MS });
    void result.then(forgetLater, forgetLater);
    return result;
  }

  async #claim(key: string): Promise<void> {
    const { hubRequest } = this.plugin.services.database;
    await hubRequest.deleteMany({ where: { time: { lt: Date.now() - KEEP_ID_MS } } });
    if (await hubRequest.findUnique({ where: { key } })) {
      const cause = "A call with this request id has already been run, and its result is no longer kept.";
      throw new PortholeError("conflict", `${cause} Check what it did, or send a new id to run it again.`);
    }
    await hubRequest.create({ data: { key, time: Date.now() } });
  }
}
