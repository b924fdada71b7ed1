import { troubleIn } from "./trouble";

export const ERROR_STATUS = {
  invalid_input: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

interface PortholeErrorOptions extends ErrorOptions {
  result?: object;
  /** What only a program can act on, such as the tool to call next. It follows the message, but not for people. */
  hint?: string;
  /** Other words for people, where leaving the hint out is not enough. */
  forPeople?: string;
}

/** A failure that the caller is meant to read. The message names the cause and the fix. */
export class PortholeError extends Error {
  /** What a tool gave along with its failure, in the form of its output. */
  readonly result?: object;
  /** The message as the dashboard and pages show it, where nobody knows of tools, fields or headers. */
  readonly forPeople: string;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options: PortholeErrorOptions = {},
  ) {
    super(options.hint ? `${message} ${options.hint}` : message, options);
    this.name = "PortholeError";
    this.result = options.result;
    this.forPeople = options.forPeople ?? message;
  }

  /** The same failure, with more for programs to act on. */
  withHint(hint: string): PortholeError {
    return new PortholeError(this.code, this.message, { hint, forPeople: this.forPeople });
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export { troubleIn };

export function nothingChanged(trouble: string, cause?: unknown): PortholeError {
  return new PortholeError("unavailable", `Nothing was changed. ${trouble}`, { cause });
}

/** An unexpected error may quote anything, so callers get only a pointer to the log. */
export function toPortholeError(error: unknown): PortholeError {
  if (error instanceof PortholeError) return error;
  const trouble = troubleIn(error);
  if (trouble) return new PortholeError("unavailable", trouble, { cause: error });
  const message = "Porthole hit an unexpected error. The cause is in logs/server.log in its home directory.";
  return new PortholeError("internal", message, { cause: error });
}

/** For `catch`: what is not found becomes undefined, and any other error goes on. */
export function unlessNotFound(error: unknown): undefined {
  if (!(error instanceof PortholeError) || error.code !== "not_found") throw error;
}
