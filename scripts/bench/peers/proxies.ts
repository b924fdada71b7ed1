/** The ways to a web app that is a run: a preview, nginx, and none at all. */
import { spawnSync } from "node:child_process";
import { lookup } from "node:dns/promises";
import type { Browser, Cookie } from "@playwright/test";
import { asUrlHost } from "../../../server/gateway/guard";
import { freePort } from "../../../tests/support/free-port";
import { startNginx } from "../../../tests/support/nginx";
import type { Porthole } from "../../../tests/support/porthole";
import { findProgram } from "../../../tests/support/programs";
import type { Contender, Peer } from "../comparison";
import { MissingPeer } from "../workload";

export interface WebApp {
  porthole: Porthole;
  process_id: string;
  /** It listens on the first address of "localhost". */
  port: number;
  browser: Browser;
}

export interface Route extends Contender {
  /** Its host is "localhost" or a name under that. */
  url: URL;
  /** Where to connect, for a client that does not resolve such names. */
  address: string;
  cookies: Cookie[];
}

type Proxy = Peer<Route, [WebApp]>;

export const throughPreview: Proxy = {
  name: "Porthole",
  async start(_bench, { porthole, process_id, browser }) {
    const { name, url } = (await porthole.call("preview_open", { process_id })) as {
      name: string;
      url: string;
    };
    const entrance = (await porthole.call("preview_enter", { name })) as { url: string };
    await using context = await browser.newContext();
    const page = await context.newPage();
    await page.goto(entrance.url, { waitUntil: "commit" });
    await page.waitForURL(url);
    const cookies = await context.cookies(url);
    return {
      name: "Porthole",
      pids: [porthole.server?.pid],
      url: new URL(url),
      address: "127.0.0.1",
      cookies,
    };
  },
};

export const throughNginx: Proxy = {
  name: "nginx",
  async start(bench, app) {
    const program = findProgram("nginx");
    if (!program) throw new MissingPeer("install nginx on PATH");
    const version = /\d[\d.]+/.exec(spawnSync(program, ["-v"], { encoding: "utf8" }).stderr)?.[0];
    const [port, { address }] = await Promise.all([freePort(), lookup("localhost")]);
    // With buffering off nginx reads proxy_buffer_size at a time, and its default of 4 KB would hold it back.
    const { pid } = bench.own(
      await startNginx(`
        map $http_upgrade $connection_upgrade { default upgrade; "" ""; }
        upstream app {
          server ${asUrlHost(address)}:${app.port};
          keepalive 32;
          keepalive_requests 1000000;
          keepalive_timeout 4s;
        }
        server {
          listen 127.0.0.1:${port};
          keepalive_requests 1000000;
          location / {
            proxy_pass http://app;
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $connection_upgrade;
            proxy_buffering off;
            proxy_buffer_size 64k;
            proxy_buffers 4 64k;
          }
        }`),
    );
    const url = new URL(`http://app.localhost:${port}`);
    return { name: `nginx ${version}`, pids: [pid], url, address: "127.0.0.1", cookies: [] };
  },
};

export const direct: Proxy = {
  name: "direct",
  async start(_bench, { port }) {
    const { address } = await lookup("localhost");
    return { name: "direct", pids: [], url: new URL(`http://app.localhost:${port}`), address, cookies: [] };
  },
};
