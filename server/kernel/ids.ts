import { randomInt } from "node:crypto";

// Crockford's base 32, which has no letters that are mistaken for digits.
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH = 16;

/** 80 random bits: unique across boxes, short to quote, and distinct in its first few characters. */
export function newId(): string {
  let id = "";
  while (id.length < LENGTH) id += ALPHABET.charAt(randomInt(ALPHABET.length));
  return id;
}
