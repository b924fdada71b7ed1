import { setTimeout } from "node:timers/promises";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import { buildIdOf, RunnerClient, type RunnerListener, RunnerRefusal } from "../../runner/client";
import type { Method, Params, Result } from "../../runner/protocol";
import type { Home } from "../../store/home";
import { RUNNER_PATH } from "../../store/installation";

const RECONNECT_DELAY_MS = 1000;

/** Keeps the server connected to a runner: starts one, replaces one that died, and retires an outdated one. */
export class RunnerConnection {
  readonly #installedBuild = buildIdOf(RUNNER_PATH);
  #connection?: Promise<RunnerClient>;
  #client?: RunnerClient;
  /** Still to be asked to retire. */
  #outdated = false;
  #closed = false;

  constructor(
    private readonly home: Home,
    private readonly listener: RunnerListener,
    private readonly log: Logger,
  ) {}

  connect(): Promise<RunnerClient> {
    if (this.#closed) return Promise.reject(new Error("Porthole is shutting down."));
    this.#connection ??= this.#open().catch((error: unknown) => {
      this.#connection = undefined;
      throw error;
    });
    return this.#connection;
  }

  /** Throws a `RunnerRefusal` if the runner says no, and `unavailable` if it cannot be asked. */
  async request<Name extends Method>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    try {
      return await (await this.connect()).request(method, params);
    } catch (error) {
      if (error instanceof RunnerRefusal) throw error;
      throw new PortholeError("unavailable", `${messageOf(error)} Check the run's state, then try again.`);
    }
  }

  /** Replaces a runner of another build, if it has nothing left to run. */
  retireIfOutdated(): void {
    const client = this.#client;
    if (!this.#outdated || !client) return;
    this.#outdated = false;
    // Requests wait for the answer, so that none goes to a runner that is on its way out.
    this.#connection = (async () => {
      if (await client.request("retire", {}).catch(() => true)) {
        this.#client = undefined;
        await client.closed;
        this.#connection = undefined;
        return this.connect();
      }
      this.#outdated = true;
      return client;
    })();
    this.#connection.catch((error: unknown) =>
      this.log.error({ err: error }, "Could not replace the runner"),
    );
  }

  /** Has the runner stop every run and exit. No other is started. */
  shutDown(request: Params<"shutDown">): Promise<Result<"shutDown">> {
    // A runner that was already on its way out does not answer, and may leave processes for the next to find.
    return this.#shutDownOnce(request).catch(() => this.#shutDownOnce(request));
  }

  close(): void {
    this.#closed = true;
    this.#client?.close();
  }

  async #shutDownOnce(request: Params<"shutDown">): Promise<Result<"shutDown">> {
    const client = await this.connect();
    this.#closed = true;
    try {
      const result = await client.request("shutDown", request);
      await client.closed;
      return result;
    } catch (error) {
      if (!(error instanceof RunnerRefusal)) await client.closed;
      this.#closed = false;
      throw error;
    }
  }

  async #open(): Promise<RunnerClient> {
    const { client, hello } = await RunnerClient.open(this.home.root, RUNNER_PATH, this.listener);
    this.#outdated = hello.build !== this.#installedBuild;
    this.#client = client;
    this.log.info({ runner_pid: hello.pid, runs: hello.runs.length }, "Connected to the runner");
    void client.closed.then(() => this.#onClosed(client));
    return client;
  }

  async #onClosed(client: RunnerClient): Promise<void> {
    if (this.#client !== client) return;
    this.#client = undefined;
    this.#connection = undefined;
    // The next runner reads the journal, and reports the runs of this one as lost.
    while (!this.#closed) {
      this.log.warn({}, "The runner has gone; starting another");
      try {
        await this.connect();
        return;
      } catch (error) {
        this.log.error({ err: error }, "Could not start a runner");
        await setTimeout(RECONNECT_DELAY_MS);
      }
    }
  }
}
