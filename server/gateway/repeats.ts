import { type Credentials, hashOf } from "../access/credentials";
import { PortholeError } from "../kernel/errors";
import type { CallContext } from "../kernel/tool";
import type { Database } from "../store/database";
import type { Calls } from "./calls";

const KEEP_ID_MS = 24 * 3600 * 1000;
const KEEP_RESULT_MS = 10 * 60 * 1000;
const MAX_RESULTS = 1000;

/** Runs a change once, however often it is sent with the same request id by a caller who missed the answer. */
export class Repeats {
  /** Oldest first. They may hold secrets, so only the fact of each call is stored. */
  readonly #results = new Map<string, Promise<unknown>>();

  constructor(
    private readonly calls: Calls,
    private readonly database: Database,
    private readonly credentials: Credentials,
  ) {}

  call(name: string, input: unknown, context: CallContext): Promise<unknown> {
    const { caller, request_id } = context;
    const { dispatcher } = this.calls;
    const tool = dispatcher.find(name);
    if (tool.effect === "read" || !dispatcher.can(caller, tool)) return this.calls.call(name, input, context);
    const key = hashOf(JSON.stringify([caller.credential_id, request_id, tool.name, input ?? {}]));
    const known = this.#results.get(key);
    if (known) return known;

    // It outlives its connection, so that a repeat finds the result of a finished call.
    const signal = this.credentials.find(caller.credential_id)?.revoked ?? context.signal;
    const result = this.#claim(key).then(() => dispatcher.call(name, input, { ...context, signal }));
    this.#results.set(key, result);
    const forgetLater = (): void => void setTimeout(() => this.#results.delete(key), KEEP_RESULT_MS).unref();
    void result.then(forgetLater, forgetLater);
    const [oldest = ""] = this.#results.keys();
    if (this.#results.size > MAX_RESULTS) this.#results.delete(oldest);
    return result;
  }

  async #claim(key: string): Promise<void> {
    const { hubRequest } = this.database;
    await hubRequest.deleteMany({ where: { time: { lt: Date.now() - KEEP_ID_MS } } });
    if (await hubRequest.findUnique({ where: { key } })) {
      const cause = "A call with this request id has already been run, and its result is no longer kept.";
      throw new PortholeError("conflict", `${cause} Check what it did, or send a new id to run it again.`);
    }
    await hubRequest.create({ data: { key, time: Date.now() } });
  }
}
