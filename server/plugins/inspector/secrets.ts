import { LRUCache } from "lru-cache";

/** Anything shorter would be found in ordinary words. */
const MIN_LENGTH = 4;
const MAX_KEPT = 50;

/** The passwords typed into a page, which may come back in a logged message or in the address of a form. */
export class Secrets {
  readonly #spellings = new LRUCache<string, string[]>({ max: MAX_KEPT });

  add(secret: string): void {
    if (secret.length >= MIN_LENGTH) this.#spellings.set(secret, spellingsOf(secret));
  }

  conceal(text: string): string {
    // One that is typed a key at a time is here at every length.
    const longestFirst = [...this.#spellings.values()].flat().toSorted((a, b) => b.length - a.length);
    return longestFirst.reduce((shown, spelling) => shown.replaceAll(spelling, "[hidden]"), text);
  }
}

function spellingsOf(secret: string): string[] {
  const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
  // Through bytes, since half of a surrogate pair cannot be encoded.
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  return [secret, inForm, inUrl, JSON.stringify(secret).slice(1, -1)];
}
