import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import pTimeout from "p-timeout";
import { messageOf } from "../../kernel/errors";
import { areCurrent, Disk, type Stamps } from "./disk";
import type { IndexedPlugin } from "./ide-index";
import type { PluginInfo, TopicInfo } from "./schemas";
import type { TopicFinder, TopicSearch } from "./source";

const CALL_MS = 10_000;
const PLUGIN_MS = 60_000;
const TRUST_MS = 3000;
const KEPT_PLUGINS = 5000;

interface Finding extends TopicSearch {
  stamps: Stamps;
  checkedAt: number;
}

export interface FoundTopics {
  topics: TopicInfo[];
  warnings: string[];
}

/** Topics are fields in class files, which are most of an IDE, so a plugin is searched only when asked about. */
export class Topics {
  readonly #findings = new LRUCache<string, Finding>({ max: KEPT_PLUGINS });
  readonly #searches = new Map<string, Promise<Finding>>();
  readonly #oneAtATime = pLimit(1);

  constructor(private readonly stopping: AbortSignal) {}

  /** The plugin's row, with the count that the last search of it gave. */
  counted({ info, model }: IndexedPlugin): PluginInfo {
    const finding = model.path ? this.#findings.get(model.path) : undefined;
    return finding ? { ...info, topics_count: finding.topics.length } : info;
  }

  /** A search that outlasts the call goes on, so that the next call gets further. */
  async of(plugins: IndexedPlugin[], find: TopicFinder | undefined): Promise<FoundTopics> {
    if (!find) return { topics: [], warnings: ["Only IntelliJ's plugins declare topics."] };
    const deadline = performance.now() + CALL_MS;
    const found: FoundTopics = { topics: [], warnings: [] };
    for (const [done, { model, provider }] of plugins.entries()) {
      if (!model.path) continue;
      const milliseconds = Math.max(deadline - performance.now(), 1);
      const finding = await pTimeout(this.#search(model.path, find), { milliseconds, message: false });
      if (!finding) {
        const rest = `${plugins.length - done} of ${plugins.length} plugins`;
        found.warnings.push(`${rest} were not searched within ${CALL_MS / 1000} s. Ask again to go on.`);
        break;
      }
      for (const topic of finding.topics) found.topics.push({ ...topic, ...provider });
      for (const warning of finding.warnings) found.warnings.push(`${model.id}: ${warning}`);
    }
    return found;
  }

  async #search(path: string, find: TopicFinder): Promise<Finding> {
    const known = this.#findings.get(path);
    if (known && performance.now() - known.checkedAt < TRUST_MS) return known;
    if (known && (await areCurrent(known.stamps)))
      return Object.assign(known, { checkedAt: performance.now() });
    const search =
      this.#searches.get(path) ??
      this.#oneAtATime(() => this.#read(path, find)).finally(() => this.#searches.delete(path));
    this.#searches.set(path, search);
    return search;
  }

  async #read(path: string, find: TopicFinder): Promise<Finding> {
    const disk = new Disk();
    const deadline = performance.now() + PLUGIN_MS;
    const shouldStop = (): boolean => this.stopping.aborted || performance.now() > deadline;
    const search = await find(path, disk, shouldStop).catch((error: unknown): TopicSearch => ({
      topics: [],
      warnings: [`It cannot be read: ${messageOf(error)}.`],
    }));
    if (shouldStop()) search.warnings.push(`The search was ended after ${PLUGIN_MS / 1000} s.`);
    const finding = { ...search, stamps: disk.stamps(), checkedAt: performance.now() };
    this.#findings.set(path, finding);
    return finding;
  }
}
