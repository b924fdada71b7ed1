/** Commands take and give the editor's own objects. In JSON they are `$uri`, `$position` and `$range`. */
import { isAbsolute } from "node:path";
import { Position, Range, Uri } from "vscode";
import { PortholeError } from "../../../server/kernel/errors";
import { pathOf } from "./places";

const MAX_LENGTH = 100_000;
const MAX_DEPTH = 20;
/** About what a number, or the punctuation around a value, takes. */
const VALUE_LENGTH = 8;

export function fromJson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fromJson);
  if (typeof value !== "object" || value === null) return value;
  if ("$uri" in value) return uriOf(value.$uri);
  if ("$position" in value) {
    const [line = 0, column = 0] = fromOne(value.$position, "$position", ["line", "column"]);
    return new Position(line, column);
  }
  if ("$range" in value) {
    const [a = 0, b = 0, c = 0, d = 0] = fromOne(value.$range, "$range", [
      "line",
      "column",
      "line",
      "column",
    ]);
    return new Range(a, b, c, d);
  }
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fromJson(inner)]));
}

function uriOf(text: unknown): Uri {
  if (typeof text === "string" && isAbsolute(text)) return Uri.file(text);
  if (typeof text === "string" && /^[a-z][a-z\d+.-]*:/i.test(text)) return Uri.parse(text);
  throw new PortholeError("invalid_input", "A $uri is an absolute path, or a URI with its scheme.");
}

function fromOne(numbers: unknown, name: string, parts: string[]): number[] {
  const isCount = (one: unknown): one is number => Number.isInteger(one) && Number(one) >= 1;
  if (Array.isArray(numbers) && numbers.length === parts.length && numbers.every(isCount))
    return numbers.map((one) => one - 1);
  throw new PortholeError("invalid_input", `A ${name} is [${parts.join(", ")}], counted from 1.`);
}

export function toJson(value: unknown): { result: unknown; result_truncated?: true } {
  const copier = new Copier();
  const result = copier.copy(value) ?? null;
  return { result, result_truncated: copier.isCut || undefined };
}

const countsOf = ({ line, character }: Position): number[] => [line + 1, character + 1];

function hasToJson(value: object): value is { toJSON(): unknown } {
  return "toJSON" in value && typeof value.toJSON === "function";
}

class Copier {
  isCut = false;
  #room = MAX_LENGTH;
  readonly #ancestors: object[] = [];

  copy(value: unknown): unknown {
    this.#room -= VALUE_LENGTH;
    if (typeof value === "string" || typeof value === "bigint") return this.#text(String(value));
    if (typeof value === "function" || typeof value === "symbol") return undefined;
    if (typeof value !== "object" || value === null) return value;
    if (this.#ancestors.includes(value)) return "[circular]";
    if (this.#ancestors.length >= MAX_DEPTH) {
      this.isCut = true;
      return "[too deep]";
    }
    this.#ancestors.push(value);
    try {
      return this.#object(value);
    } catch {
      // The editor's objects have getters that throw, such as those of proposed APIs.
      return "[unreadable]";
    } finally {
      this.#ancestors.pop();
    }
  }

  #object(value: object): unknown {
    if (value instanceof Uri) return { $uri: this.#text(pathOf(value)) };
    if (value instanceof Position) return { $position: countsOf(value) };
    if (value instanceof Range) return { $range: [value.start, value.end].flatMap(countsOf) };
    if (value instanceof Error) return { name: value.name, message: this.#text(value.message) };
    if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
    if (Array.isArray(value) || value instanceof Set || value instanceof Map)
      return this.#whileRoom<unknown, unknown>(value, (item) => this.copy(item) ?? null);
    if (hasToJson(value)) return this.copy(value.toJSON());
    const entryOf = (key: string) => [this.#text(key), this.copy(Reflect.get(value, key))] as const;
    return Object.fromEntries(this.#whileRoom(Object.keys(value), entryOf));
  }

  #whileRoom<Item, Copy>(items: Iterable<Item>, copy: (item: Item) => Copy): Copy[] {
    const copies: Copy[] = [];
    for (const item of items) {
      if (this.#room <= 0) {
        this.isCut = true;
        break;
      }
      copies.push(copy(item));
    }
    return copies;
  }

  #text(text: string): string {
    const kept = text.slice(0, Math.max(0, this.#room));
    this.isCut ||= kept.length < text.length;
    this.#room -= kept.length;
    return kept;
  }
}
