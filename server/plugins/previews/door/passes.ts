import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";

const CODE_LIFETIME_MS = 60_000;
const MAX_CODES = 10_000;

/** Whose rights a browser has at a preview. Neither is a secret, and both end with their credential. */
export type Holder = { credentialId: string; isGuest: boolean } | { shareHash: string };

interface Admission {
  name: string;
  holder: Holder;
  /** Where the browser goes once it is in. */
  url: URL;
}

/**
 * A pass is a cookie's value that opens one preview. It is signed and not stored, so it outlasts a restart. A browser
 * gets it for a code, which works once.
 */
export class Passes {
  readonly #codes = new LRUCache<string, Admission>({ max: MAX_CODES, ttl: CODE_LIFETIME_MS });
  readonly #key: Buffer;

  constructor(serverSecret: string) {
    this.#key = createHmac("sha256", serverSecret).update("preview passes").digest();
  }

  createCode(admission: Admission): string {
    const code = randomBytes(24).toString("base64url");
    this.#codes.set(code, admission);
    return code;
  }

  find(code: string): Admission | undefined {
    return this.#codes.get(code);
  }

  redeem(code: string, name: string): Admission | undefined {
    const admission = this.#codes.get(code);
    this.#codes.delete(code);
    return admission?.name === name ? admission : undefined;
  }

  /** `place` is all that must be the same wherever it is shown. */
  issue(holder: Holder, place: string): string {
    const content = Buffer.from(JSON.stringify(holder)).toString("base64url");
    return `${content}.${this.#signatureOf(content, place).toString("base64url")}`;
  }

  holderOf(pass: string, place: string): Holder | undefined {
    const [content = "", signature = ""] = pass.split(".");
    const [shown, expected] = [Buffer.from(signature, "base64url"), this.#signatureOf(content, place)];
    if (shown.length !== expected.length || !timingSafeEqual(shown, expected)) return undefined;
    return JSON.parse(Buffer.from(content, "base64url").toString()) as Holder;
  }

  #signatureOf(content: string, place: string): Buffer {
    return createHmac("sha256", this.#key).update(`${place} ${content}`).digest();
  }
}
