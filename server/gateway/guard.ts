import type { IncomingMessage } from "node:http";
import { isIPv6 } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import { isWildcard } from "../../shared/loopback";
import { PortholeError } from "../kernel/errors";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const HOST_HEADER = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d{1,5})?$/i;

export function asUrlHost(address: string): string {
  return isIPv6(address) ? `[${address}]` : address;
}

/** Refuses what a foreign page can make a browser send. It runs before any credential is looked at. */
export class Guard {
  readonly #names: Set<string>;

  constructor(
    boundHost: string,
    allowedHosts: readonly string[],
    private readonly publicUrl: URL | undefined,
  ) {
    const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
    const own = isWildcard(boundHost)
      ? [hostname(), ...addresses.map(({ address }) => address)]
      : [boundHost];
    const names = [...LOOPBACK_NAMES, ...own, ...allowedHosts, ...(publicUrl ? [publicUrl.hostname] : [])];
    this.#names = new Set(names.map((name) => asUrlHost(name).replace(/:\d+$/, "").toLowerCase()));
  }

  /** Any port will do, since a tunnel may change it. A rebinding attack shows in the name. */
  isOwn(url: URL): boolean {
    return this.#names.has(url.hostname);
  }

  check(request: IncomingMessage, url: URL): void {
    const { host, origin } = request.headers;
    if (!this.isOwn(url)) {
      const fix = "To serve it, pass it as --public-url, or add it to server.allowed_hosts in config.yaml.";
      throw new PortholeError("forbidden", `This server does not answer to the name ${url.hostname}. ${fix}`);
    }

    // The match is exact because a dev server on another port counts as the same site.
    const ownOrigins = [`http://${host}`, `https://${host}`, this.publicUrl?.origin].map((own) =>
      own?.toLowerCase(),
    );
    if ((origin !== undefined && !ownOrigins.includes(origin)) || isForeignEmbed(request)) {
      throw new PortholeError(
        "forbidden",
        "Requests from other origins are refused. Open the dashboard itself.",
      );
    }
  }
}

export function urlOf({ headers: { host = "" }, url: path }: IncomingMessage): URL {
  const url = HOST_HEADER.test(host) && path?.startsWith("/") && URL.parse(`http://${host}${path}`);
  if (url) return url;
  throw new PortholeError("invalid_input", "The request's Host header or path is malformed.");
}

/** An image, script or frame on a foreign page sends no Origin. Following a link from one is allowed. */
function isForeignEmbed({ headers }: IncomingMessage): boolean {
  const site = headers["sec-fetch-site"];
  return (site === "same-site" || site === "cross-site") && headers["sec-fetch-dest"] !== "document";
}
