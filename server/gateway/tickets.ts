import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";

const LIFETIME_MS = 60_000;
const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * A download is a navigation, which can carry no header, and browsers remember its address. So it shows a ticket: the
 * browser's key, sealed for one address and one minute. Nothing is stored, so a stranger cannot use tickets up.
 */
export class Tickets {
  readonly #seal = randomBytes(32);

  /** The address, with a ticket added. */
  issue(key: string, url: URL): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#seal, nonce).setAAD(Buffer.from(addressOf(url)));
    const content = JSON.stringify([key, performance.now() + LIFETIME_MS]);
    const sealed = Buffer.concat([cipher.update(content), cipher.final()]);
    const ticket = Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("base64url");
    const query = new URLSearchParams(url.search);
    query.set("ticket", ticket);
    return `${url.pathname}?${query.toString()}`;
  }

  keyIn(url: URL): string | undefined {
    const ticket = Buffer.from(url.searchParams.get("ticket") ?? "", "base64url");
    if (ticket.length <= NONCE_BYTES + TAG_BYTES) return undefined;
    const decipher = createDecipheriv(CIPHER, this.#seal, ticket.subarray(0, NONCE_BYTES))
      .setAAD(Buffer.from(addressOf(url)))
      .setAuthTag(ticket.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    try {
      const content = Buffer.concat([
        decipher.update(ticket.subarray(NONCE_BYTES + TAG_BYTES)),
        decipher.final(),
      ]);
      const [key, endsAt] = JSON.parse(content.toString()) as [string, number];
      return performance.now() < endsAt ? key : undefined;
    } catch {
      // It was made for another address, or before a restart.
      return undefined;
    }
  }
}

/** The same URL without a ticket, which is no business of a route or of another box. */
export function withoutTicket(url: URL): URL {
  const bare = new URL(url);
  bare.searchParams.delete("ticket");
  return bare;
}

function addressOf(url: URL): string {
  const { pathname, search } = withoutTicket(url);
  return pathname + search;
}
