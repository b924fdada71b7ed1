import { MASK, maskSecrets } from "../../access/secret-values";
import { isObject, mapValues } from "./json";

// Shorter values, such as "1" or "on", would be found everywhere.
const MIN_VARIABLE_LENGTH = 4;
const MIN_SETTING_LENGTH = 8;

/** The values that a mount was given. Servers and libraries quote them in their errors. */
export class Secrets {
  /** By the value in lower case, since a URL's host is quoted so. */
  readonly #standIns = new Map<string, string>();
  #pattern?: RegExp;

  addVariable(value: string, reference: string): void {
    this.#add(value, reference, MIN_VARIABLE_LENGTH);
  }

  /** A header or a variable that is written out. It is a secret if its name or form says so. */
  addSetting(name: string, value: string): void {
    const setting = `${name}=${value}`;
    if (maskSecrets(setting) !== setting) this.#add(value, MASK, MIN_SETTING_LENGTH);
  }

  hide(text: string): string {
    if (this.#standIns.size === 0) return text;
    const longestFirst = (): string[] => [...this.#standIns.keys()].toSorted((a, b) => b.length - a.length);
    this.#pattern ??= new RegExp(longestFirst().map(patternOf).join("|"), "gi");
    return text.replaceAll(this.#pattern, (found) => this.#standIns.get(found.toLowerCase()) ?? MASK);
  }

  /** Hides them in each text of a JSON value. */
  hideIn(value: unknown): unknown {
    if (typeof value === "string") return this.hide(value);
    if (Array.isArray(value)) return value.map((item) => this.hideIn(item));
    return isObject(value) ? mapValues(value, (field) => this.hideIn(field)) : value;
  }

  #add(value: string, standIn: string, minLength: number): void {
    const parts = partsOf(value).filter(({ length }) => length >= MIN_SETTING_LENGTH);
    for (const text of value.trim().length >= minLength ? [value.trim(), ...parts] : []) {
      const quoted = JSON.stringify(text).slice(1, -1);
      for (const form of [text, quoted, encodeURI(text), encodeURIComponent(text)]) {
        if (!this.#standIns.has(form.toLowerCase())) this.#standIns.set(form.toLowerCase(), standIn);
      }
    }
    this.#pattern = undefined;
  }
}

/** A short value counts only as a whole word, so that "info" is not found in "information". */
function patternOf(value: string): string {
  const escaped = value.replaceAll(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  return /^[a-z]+$/.test(value) && value.length < MIN_SETTING_LENGTH
    ? `(?<![a-z])${escaped}(?![a-z])`
    : escaped;
}

/** What may be quoted without the rest: the token after "Bearer", or a piece of a URL. */
function partsOf(value: string): string[] {
  if (!URL.canParse(value)) return /^(?:bearer|basic|token)\s+(\S+)/i.exec(value)?.slice(1) ?? [];
  const { host, password, pathname, searchParams } = new URL(value);
  return [host, password, ...pathname.split("/"), ...searchParams.values()];
}
