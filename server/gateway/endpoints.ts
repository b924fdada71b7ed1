import { readFileSync, unwatchFile, watchFile } from "node:fs";
import type { Server } from "node:http";
import type { Server as TlsServer } from "node:https";
import { hostname } from "node:os";
import { createSecureContext } from "node:tls";
import { isLoopbackHost, isWildcard } from "../../shared/loopback";
import { messageOf, PortholeError } from "../kernel/errors";
import type { Release } from "../kernel/extensions";
import { listen, type Listener, type TlsFiles } from "./listen";

const CERTIFICATE_CHECK_MS = 1000;

export interface EndpointOptions {
  host: string;
  port: number;
  publicUrl?: string;
  tlsCert?: string;
  tlsKey?: string;
}

export interface Endpoints {
  servers: Server[];
  /** Plain HTTP that works from this box, which is what the command line uses. */
  localUrl: string;
  /** Where people are sent. */
  url: string;
  publicUrl?: URL;
  warnings: string[];
  /** Takes one more port, on the same address and with the same certificate. */
  openAnother(port: number): Promise<Server>;
}

/** Takes the ports. With TLS there is a second, on loopback, since the certificate need not name this box. */
export async function openEndpoints(
  options: EndpointOptions,
  onStop: (release: Release) => void,
): Promise<Endpoints> {
  const { host, port, tlsCert, tlsKey } = options;
  const publicUrl = parsePublicUrl(options.publicUrl);
  if ((tlsCert === undefined) !== (tlsKey === undefined)) {
    throw new PortholeError("invalid_input", "TLS needs both --tls-cert and --tls-key.");
  }
  const paths = tlsCert && tlsKey ? { cert: tlsCert, key: tlsKey } : undefined;

  const open = async (wanted: number): Promise<Listener> => {
    const listener = await listen(host, wanted, paths && readTlsFiles(paths));
    if (paths) listener.server.once("close", followRenewals(listener.server as TlsServer, paths));
    return listener;
  };
  const main = await open(port);
  onStop(() => void main.server.close());
  const local = paths ? await listen("127.0.0.1", 0) : main;
  onStop(() => void local.server.close());

  const isExposed = !paths && !isLoopbackHost(host);
  const isPlainInPublic = publicUrl?.protocol === "http:" && !isLoopbackHost(publicUrl.hostname);
  const risk =
    "so tokens, passwords and output cross the network unencrypted. Use --tls-cert, a TLS proxy or a VPN.";
  const where = isWildcard(host) ? `every address of ${hostname()}` : host;
  return {
    servers: [...new Set([main.server, local.server])],
    localUrl: local.url,
    url: publicUrl?.origin ?? main.url,
    publicUrl,
    warnings:
      isExposed || isPlainInPublic
        ? [`Porthole serves plain HTTP on ${isExposed ? where : publicUrl?.host}, ${risk}`]
        : [],
    openAnother: async (wanted) => (await open(wanted)).server,
  };
}

function parsePublicUrl(text: string | undefined): URL | undefined {
  if (text === undefined) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new PortholeError(
    "invalid_input",
    "--public-url must be an address with no path, such as https://box.example.com.",
  );
}

export function readTlsFiles(paths: Record<keyof TlsFiles, string>): TlsFiles {
  try {
    const files = { cert: readFileSync(paths.cert), key: readFileSync(paths.key) };
    createSecureContext(files);
    return files;
  } catch (error) {
    const expected = "They must be a PEM certificate chain and its unencrypted key.";
    throw new PortholeError(
      "invalid_input",
      `Cannot use ${paths.cert} and ${paths.key} (${messageOf(error)}). ${expected}`,
    );
  }
}

function followRenewals(server: TlsServer, paths: Record<keyof TlsFiles, string>): () => void {
  const reload = (): void => {
    try {
      server.setSecureContext(readTlsFiles(paths));
    } catch {
      // One of the two has been renewed, and the other is about to be.
    }
  };
  for (const path of Object.values(paths))
    watchFile(path, { interval: CERTIFICATE_CHECK_MS, persistent: false }, reload);
  return () => {
    for (const path of Object.values(paths)) unwatchFile(path, reload);
  };
}
