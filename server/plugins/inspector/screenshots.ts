import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../../../shared/sizes";
import type { Dispatcher } from "../../kernel/dispatcher";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { HttpRoute } from "../../kernel/points";
import { type CallContext, linkTo } from "../../kernel/tool";
import type { Services } from "../services";
import { UI_TOOL } from "./schemas";
import { inspectorSettings } from "./settings";

const ROUTE = "/api/screenshots";
const MAX_BYTES_EACH = 64 * MEGABYTE;

export interface Saved {
  url: string;
  path: string;
  file_uri: string;
  expires_time: number;
}

/** Screenshots as files, each for the credential that took it, until it expires or the server stops. */
export class Screenshots {
  /** The path of each, by credential and then by id, so that one caller's never push out another's. */
  readonly #kept = new Map<string, LRUCache<string, string>>();
  readonly #directory: string;

  constructor(private readonly services: Services) {
    this.#directory = services.home.path("screenshots");
  }

  async save(png: Buffer, context: CallContext): Promise<Saved> {
    const id = newId();
    const path = join(this.#directory, `${id}.png`);
    await mkdir(this.#directory, { recursive: true, mode: 0o700 });
    await writeFile(path, png, { mode: 0o600 });

    const lifetimeMs = Math.ceil(
      this.services.config.of(inspectorSettings).inspector.screenshot_minutes * 60_000,
    );
    // The cache would refuse one that is over the limit by itself.
    const size = Math.min(png.length, MAX_BYTES_EACH);
    this.#keptFor(context.caller.credential_id).set(id, path, { size, ttl: lifetimeMs });
    const expires_time = Date.now() + lifetimeMs;
    return { url: linkTo(context, `${ROUTE}/${id}`), path, file_uri: pathToFileURL(path).href, expires_time };
  }

  async clear(): Promise<void> {
    for (const kept of this.#kept.values()) kept.clear();
    await rm(this.#directory, { recursive: true, force: true });
  }

  route(dispatcher: Dispatcher): HttpRoute {
    return {
      methods: ["GET"],
      path: `${ROUTE}/:id`,
      handle: async ({ params: { id = "" }, context: { caller } }, response) => {
        dispatcher.authorise(caller, UI_TOOL);
        const path = this.#kept.get(caller.credential_id)?.peek(id);
        const png = path && (await readFile(path).catch(() => undefined));
        if (!png) {
          const cause = "It has expired, or was taken with another credential.";
          throw new PortholeError("not_found", `There is no such screenshot. ${cause} Capture it again.`);
        }
        response.writeHead(200, { "content-type": "image/png", "cache-control": "no-store" }).end(png);
      },
    };
  }

  #keptFor(credentialId: string): LRUCache<string, string> {
    const kept: LRUCache<string, string> =
      this.#kept.get(credentialId) ??
      new LRUCache({
        maxSize: MAX_BYTES_EACH,
        ttlAutopurge: true,
        disposeAfter: (path) => {
          if (kept.size === 0) this.#kept.delete(credentialId);
          rm(path, { force: true }).catch(() => {});
        },
      });
    this.#kept.set(credentialId, kept);
    return kept;
  }
}
