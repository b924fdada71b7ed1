import { isLoopbackHost } from "../../../../shared/loopback";
import { pathOf } from "../links";
import type { Message } from "../schemas";
import { MAX_WAIT_MS } from "./courier";
import type { Post } from "./post";

/** RFC 8292 has a server name a contact, and Apple refuses one that is on localhost. */
const NO_CONTACT = "mailto:porthole@example.com";

/** As a browser's `PushSubscription.toJSON()` gives them. */
export interface PushTarget {
  endpoint: string;
  keys: { p256dh: string; auth: string };
}

/** The pair with which this server signs. A subscription works only with the one that it was made for. */
export interface ServerKeys {
  publicKey: string;
  privateKey: string;
}

// The package is loaded at first use, which keeps the start quick.
export async function newServerKeys(): Promise<ServerKeys> {
  return (await import("web-push")).generateVAPIDKeys();
}

/** Encrypted for the browser, so the push service reads none of it. public/service-worker.js shows it. */
export async function pushMessage(
  message: Message,
  target: PushTarget,
  keys: ServerKeys,
  publicUrl: string | undefined,
): Promise<Post> {
  const { generateRequestDetails } = await import("web-push");
  const { id, type, time, title } = message;
  const isContact = publicUrl?.startsWith("https:") && !isLoopbackHost(new URL(publicUrl).hostname);
  return generateRequestDetails(target, JSON.stringify({ id, type, time, title, path: pathOf(message) }), {
    vapidDetails: { ...keys, subject: publicUrl && isContact ? publicUrl : NO_CONTACT },
    TTL: MAX_WAIT_MS / 1000,
    // A sleeping phone puts off the rest.
    urgency: "high",
  });
}
