import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Dispatcher } from "../../kernel/dispatcher";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { HttpRoute } from "../../kernel/points";
import { type CallContext, linkTo } from "../../kernel/tool";
import { MEGABYTE } from "../../store/config";
import type { Services } from "../services";
import { UI_TOOL } from "./schemas";

const ROUTE = "/api/screenshots";
const MAX_BYTES_EACH = 64 * MEGABYTE;

interface Kept {
  credentialId: string;
  bytes: number;
  expiry: NodeJS.Timeout;
}

export interface Saved {
  url: string;
  path: string;
  file_uri: string;
  expires_time: number;
}

/** Screenshots as files, each for the credential that took it, until it expires or the server stops. */
export class Screenshots {
  readonly #kept = new Map<string, Kept>();
  readonly #directory: string;

  constructor(private readonly services: Services) {
    this.#directory = services.home.path("screenshots");
  }

  async save(png: Buffer, context: CallContext): Promise<Saved> {
    const { caller } = context;
    const id = newId();
    const path = this.#pathOf(id);
    await mkdir(this.#directory, { recursive: true, mode: 0o700 });
    await writeFile(path, png, { mode: 0o600 });
    this.#makeRoom(caller.credential_id, png.length);

    const lifetimeMs = Math.ceil(this.services.config.current.inspector.screenshot_minutes * 60_000);
    const expiry = setTimeout(() => this.#drop(id), lifetimeMs).unref();
    this.#kept.set(id, { credentialId: caller.credential_id, bytes: png.length, expiry });
    const expires_time = Date.now() + lifetimeMs;
    return { url: linkTo(context, `${ROUTE}/${id}`), path, file_uri: pathToFileURL(path).href, expires_time };
  }

  async clear(): Promise<void> {
    for (const { expiry } of this.#kept.values()) clearTimeout(expiry);
    this.#kept.clear();
    await rm(this.#directory, { recursive: true, force: true });
  }

  route(dispatcher: Dispatcher): HttpRoute {
    return {
      methods: ["GET"],
      path: `${ROUTE}/:id`,
      handle: async ({ params: { id = "" }, context: { caller } }, response) => {
        dispatcher.authorise(caller, UI_TOOL);
        const isOwn = this.#kept.get(id)?.credentialId === caller.credential_id;
        const png = isOwn ? await readFile(this.#pathOf(id)).catch(() => undefined) : undefined;
        if (!png) {
          const cause = "It has expired, or was taken with another credential.";
          throw new PortholeError("not_found", `There is no such screenshot. ${cause} Capture it again.`);
        }
        response.writeHead(200, { "content-type": "image/png", "cache-control": "no-store" }).end(png);
      },
    };
  }

  /** A caller's oldest go first, and never another's. */
  #makeRoom(credentialId: string, bytes: number): void {
    let total = bytes;
    for (const [id, kept] of [...this.#kept].toReversed()) {
      if (kept.credentialId !== credentialId) continue;
      total += kept.bytes;
      if (total > MAX_BYTES_EACH) this.#drop(id);
    }
  }

  #drop(id: string): void {
    clearTimeout(this.#kept.get(id)?.expiry);
    this.#kept.delete(id);
    rm(this.#pathOf(id), { force: true }).catch(() => {});
  }

  #pathOf(id: string): string {
    return join(this.#directory, `${id}.png`);
  }
}
