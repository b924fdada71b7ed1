import { AsyncLocalStorage } from "node:async_hooks";
import { sep } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import type { Logger } from "../../kernel/logger";

/** Follows a plugin's code into the timers, promises and sockets that it starts. */
const running = new AsyncLocalStorage<Load | undefined>();

/** One import of a plugin's code. Node cannot unload it, so it may still throw when the plugin has long gone. */
export class Load {
  /** Why it has crashed, if it has. */
  problem?: string;

  constructor(
    readonly number: number,
    /** Where its module or folder really is, which is what a stack trace shows. */
    readonly realPath: string,
    private readonly onCrash: (error: unknown, problem: string) => void,
  ) {}

  /** Runs the plugin's code, so that whatever it starts is known to be the plugin's. */
  run<Result>(code: () => Result): Result {
    return running.run(this, code);
  }

  /** Only the first crash is told, since a timer may throw again for ever. */
  crash(error: unknown): void {
    if (this.problem !== undefined) return;
    const thrown = error instanceof Error ? error.message : error;
    const problem = `It crashed: ${typeof thrown === "string" ? thrown : inspect(thrown)}`;
    this.problem = problem;
    outsidePlugins(() => this.onCrash(error, problem));
  }
}

/** Runs Porthole's own code for a plugin. What that starts may outlast the plugin, and is not its fault. */
export function outsidePlugins<Result>(code: () => Result): Result {
  return running.getStore() ? running.run(undefined, code) : code();
}

/** Plugins share the server's process. An error that one of them leaves uncaught stops that plugin alone. */
export class Crashes {
  readonly #loads: Load[] = [];

  constructor(private readonly log: Logger) {}

  watch(realPath: string, onCrash: (error: unknown, problem: string) => void): Load {
    // For good, since the code can throw until the process ends.
    if (this.#loads.length === 0)
      process.on("uncaughtException", this.#blame).on("unhandledRejection", this.#blame);
    const load = new Load(this.#loads.length + 1, realPath, onCrash);
    this.#loads.push(load);
    return load;
  }

  readonly #blame = (error: unknown): void => {
    const culprit = running.getStore() ?? this.#namedIn(error instanceof Error ? String(error.stack) : "");
    if (culprit) culprit.crash(error);
    else this.log.error({ err: error }, "Nothing caught an error");
  };

  /** For a handler that something else has called, such as one for a signal. */
  #namedIn(stack: string): Load | undefined {
    const number = /\?porthole-load=(\d+)/.exec(stack)?.[1];
    if (number) return this.#loads[Number(number) - 1];
    return this.#loads.findLast(
      ({ realPath }) => stack.includes(realPath + sep) || stack.includes(`${pathToFileURL(realPath).href}/`),
    );
  }
}
