import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { unescape } from "node:querystring";
import { literalPattern } from "../../../shared/pattern-signs";
import { isObject, type JsonObject } from "../../../shared/json";
import { MASK, maskSecrets, secretsIn } from "../../access/secret-values";
import { mapValues } from "./json";

// Shorter values, such as "1" or "on", would be found everywhere.
const MIN_VARIABLE_LENGTH = 4;
const MIN_SETTING_LENGTH = 8;
/** A part of a URL's path that is this long is taken for a key. */
const MIN_PATH_KEY_LENGTH = 20;
const WORD_OR_PORT = /^([A-Za-z][a-z]{0,11}|\d{1,5})$/;
const FLAG = /^-[\w.-]+$/;
const NAMES_PASSWORD = /pass(word|wd|phrase)?"?[ =:]/i;
const ADDRESS = /(?<![\w+])[\w+]+:\/\/[^\s"']+/g;
const WEB_PROTOCOL = /^(http|ws)s?:$/;

/** The values that a mount was given. Servers and libraries quote them in their errors. */
export class Secrets {
  /** By the value in lower case, since a URL's host is quoted so. */
  readonly #standIns = new Map<string, string>();
  #pattern?: RegExp;

  /** A variable's value is a secret unless it is plainly ordinary. */
  addVariable(name: string, value: string): void {
    if (saysSecret(name, value) || !isOrdinary(value)) this.#add(value, `\${${name}}`, MIN_VARIABLE_LENGTH);
  }

  /** A header or a variable that is written out. It is a secret if its name or form says so. */
  addSetting(name: string, value: string): void {
    if (saysSecret(name, value)) this.#add(value, MASK, MIN_SETTING_LENGTH);
  }

  /** A secret may follow its flag, or be inside one argument, such as a script or an address. */
  addArguments(words: string[]): void {
    for (const [place, word] of words.entries()) {
      const flag = FLAG.exec(words[place - 1] ?? "")?.[0] ?? "";
      const line = ` ${flag} '${word}'`;
      const isPassword = NAMES_PASSWORD.test(line);
      for (const written of secretsIn(line)) {
        const value = written.replaceAll(/^["']|["']$/g, "");
        if (isPassword || !looksLikeSetting(value)) this.#add(value, MASK, MIN_SETTING_LENGTH);
      }
      for (const [address] of word.matchAll(ADDRESS))
        if (URL.canParse(address)) this.addUrl(withoutOrdinaryParts(address));
    }
  }

  /** Many hosted servers take their key as a part of the address. */
  addUrl({ password, pathname, searchParams }: URL): void {
    this.#add(unescape(password), MASK, MIN_VARIABLE_LENGTH);
    for (const part of pathname.split("/")) this.#add(part, MASK, MIN_PATH_KEY_LENGTH);
    for (const [name, value] of searchParams) this.addSetting(name, value);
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

  /** What a schema accepts stays as it is. A secret default is left out, since a model would send its stand-in. */
  hideInSchema(schema: JsonObject): JsonObject {
    const shown = JSON.stringify(schema, (keyword, value: unknown) => {
      if (keyword === "examples" && Array.isArray(value)) return this.hideIn(value);
      if (typeof value !== "string") return value;
      if (keyword === "default") return this.hide(value) === value ? value : undefined;
      return keyword === "description" ? this.hide(value) : value;
    });
    return JSON.parse(shown) as JsonObject;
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

function saysSecret(name: string, value: string): boolean {
  const setting = `${name}=${value}`;
  return maskSecrets(setting) !== setting;
}

/** To hide a word, a port or a path would garble the errors that a model has to act on. */
function isOrdinary(value: string): boolean {
  return WORD_OR_PORT.test(value) || (isAbsolute(value) && existsSync(value));
}

/** Flags that sound secret also take a mode, a file, a variable's name or a server's address. */
function looksLikeSetting(value: string): boolean {
  return isOrdinary(value) || /^([A-Z_]+|https?:\/\/[^@]+)$/.test(value);
}

/** An argument may name a database or a repository. To hide its name, or a password such as postgres, would garble errors. */
function withoutOrdinaryParts(address: string): URL {
  const url = new URL(address);
  if ([url.username, "password"].includes(url.password)) url.password = "";
  if (!WEB_PROTOCOL.test(url.protocol)) url.pathname = "";
  return url;
}

/** A short value counts only as a whole word, so that "info" is not found in "information". */
function patternOf(value: string): string {
  const escaped = literalPattern(value);
  return /^[a-z]+$/.test(value) && value.length < MIN_SETTING_LENGTH
    ? `(?<![a-z])${escaped}(?![a-z])`
    : escaped;
}

/** What may be quoted without the rest: the token after "Bearer", or a piece of a URL. */
function partsOf(value: string): string[] {
  if (!URL.canParse(value)) return /^(?:bearer|basic|token)\s+(\S+)/i.exec(value)?.slice(1) ?? [];
  const { host, password, pathname, searchParams } = new URL(value);
  const others = [host, ...pathname.split("/"), ...searchParams.values()];
  return [unescape(password), ...others.filter((part) => !isOrdinary(part))];
}
