import { isLoopbackHost } from "../../../shared/loopback";
import { PortholeError } from "../../kernel/errors";

const DEFAULT_PORT = 4222;

export interface NatsAddress {
  url: string;
  hostname: string;
  port: number;
  isTls: boolean;
  isLoopback: boolean;
}

/** Takes URLs that are separated by commas. */
export function parseNatsUrls(typed: string): NatsAddress[] {
  // Before any parsing, whose message would repeat a password that has a comma or a slash in it.
  if (typed.includes("@"))
    throw new PortholeError("invalid_input", "The NATS URL must hold no password. Use --credentials.");
  return typed.split(",").map((part) => parseNatsUrl(part.trim()));
}

function parseNatsUrl(typed: string): NatsAddress {
  const whole = typed.includes("://") ? typed : `nats://${typed}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url || !/^(nats|tls):$/.test(url.protocol) || !/^([\w.-]+|\[[\da-f:]+\])$/i.test(url.hostname)) {
    const expected = "It must look like nats://127.0.0.1:4222 or tls://nats.example.com:4222.";
    throw new PortholeError("invalid_input", `${JSON.stringify(typed)} is not a NATS URL. ${expected}`);
  }
  const [hostname, port] = [url.hostname.toLowerCase(), Number(url.port || DEFAULT_PORT)];
  return {
    url: `${url.protocol}//${hostname}:${port}`,
    hostname,
    port,
    isTls: url.protocol === "tls:",
    isLoopback: isLoopbackHost(hostname),
  };
}
