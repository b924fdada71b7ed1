import { quote } from "shlex";
import { homeFlag } from "../hosts/home-flag";

interface Recipe {
  summary: string;
  steps: { caption: string; text: string }[];
}

export const WAYS = { tunnel: "SSH tunnel", proxy: "Reverse proxy", tls: "TLS" };
export type Way = keyof typeof WAYS;

/** The ways in docs/remote.md, filled in for a server that answers at `localUrl`. */
export function remoteRecipes(localUrl: string, boxName: string, home?: string): Record<Way, Recipe> {
  const { hostname, port: givenPort, origin } = new URL(localUrl);
  const port = givenPort || "80";
  return {
    tunnel: {
      summary: "For yourself, or anyone with an SSH account on the box. Porthole needs no set-up.",
      steps: [
        {
          caption: "On your own machine",
          text: `ssh -L ${quote(`${port}:${hostname}:${port}`)} ${quote(boxName)}`,
        },
        { caption: "Then on the box, for a sign-in link", text: `porthole open${homeFlag(home)} --print` },
      ],
    },
    proxy: {
      summary: "For a team, where a proxy holds the certificate. It must pass WebSockets on.",
      steps: [
        {
          caption: "Start Porthole with the address that people will use",
          text: `porthole serve${homeFlag(home)} --port ${port} --public-url https://box.example.com`,
        },
        { caption: "For nginx, in its http block", text: nginxConfig(origin) },
        {
          caption: "For previews, a wildcard name that leads to the proxy, in config.yaml",
          text: "preview:\n  domain: preview.example.com",
        },
        { caption: "And for nginx, after the first block", text: previewsConfig(origin) },
      ],
    },
    tls: {
      summary: "For a team, with no proxy. Renewed certificate files are taken up without a restart.",
      steps: [
        {
          caption: "Start Porthole with a certificate chain and its key",
          text: String.raw`porthole serve${homeFlag(home)} --host 0.0.0.0 --port 8443 --public-url https://box.example.com:8443 \
  --tls-cert fullchain.pem --tls-key privkey.pem`,
        },
      ],
    },
  };
}

function nginxConfig(upstream: string): string {
  return `map $http_upgrade $connection_upgrade {
  default upgrade;
  "" close;
}

server {
  listen 443 ssl;
  server_name box.example.com;
  ssl_certificate /etc/ssl/box/cert.pem;
  ssl_certificate_key /etc/ssl/box/key.pem;
  # Links carry their secret in the query.
  access_log off;

  location / {
    ${passingTo(upstream)}
    proxy_buffering off;
    proxy_read_timeout 1d;
    client_max_body_size 4m;
  }
}`;
}

function previewsConfig(upstream: string): string {
  return `server {
  listen 443 ssl;
  server_name *.preview.example.com;
  ssl_certificate /etc/ssl/preview/cert.pem;
  ssl_certificate_key /etc/ssl/preview/key.pem;
  # The link into a preview carries a secret in the query.
  access_log off;

  location / {
    ${passingTo(upstream)}
    # Uploads and answers flow as they come, at any size, and may be silent for long.
    client_max_body_size 0;
    proxy_request_buffering off;
    proxy_buffering off;
    client_body_timeout 1d;
    send_timeout 1d;
    proxy_send_timeout 1d;
    proxy_read_timeout 1d;
    # An app's cookies may not fit in the default 4 KB for an answer's headers.
    proxy_buffer_size 64k;
    proxy_buffers 4 64k;
  }
}`;
}

function passingTo(upstream: string): string {
  return `proxy_pass ${upstream};
    proxy_http_version 1.1;
    proxy_set_header Host $http_host;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection $connection_upgrade;
    proxy_set_header X-Forwarded-Proto $scheme;
    proxy_set_header X-Forwarded-For $remote_addr;`;
}
