import { LRUCache } from "lru-cache";
import type { RequestInfo } from "../schemas";

const MAX_RUNS = 100;
const MAX_REQUESTS = 500;
const MAX_PATH_LENGTH = 300;
const ANNOUNCE_GAP_MS = 500;

/** The latest requests to each run. They are kept in memory only. */
export class RequestLog {
  readonly #byRun = new LRUCache<string, RequestInfo[]>({ max: MAX_RUNS });
  readonly #unannounced = new Set<string>();

  constructor(private readonly announce: (runId: string) => void) {}

  /** `path` may come with its query, which is dropped. So are parameters such as `;jsessionid=`. */
  add(runId: string, request: RequestInfo): void {
    const requests = this.#byRun.get(runId) ?? [];
    this.#byRun.set(runId, requests);
    const [path = ""] = request.path.slice(0, MAX_PATH_LENGTH).split(/[?#;]/);
    if (requests.push({ ...request, path }) > MAX_REQUESTS) requests.shift();

    if (this.#unannounced.has(runId)) return;
    this.#unannounced.add(runId);
    setTimeout(() => this.#unannounced.delete(runId) && this.announce(runId), ANNOUNCE_GAP_MS).unref();
  }

  /** Newest first. */
  of(runId: string): RequestInfo[] {
    return this.#byRun.get(runId)?.toReversed() ?? [];
  }
}
