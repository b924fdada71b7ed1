import { once } from "node:events";
import { closeSync, existsSync, fstatSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { tryToLock } from "../system/libc";
import { inDirectory } from "../system/spawn";
import { runnerDirectory, SOCKET_NAME } from "./protocol";

const SOCKET_CHECK_MS = 500;
const LOCK_RETRY_MS = 20;
/** Long enough for a runner that was on its way out. */
const LOCK_PATIENCE_MS = 2000;

/** The right to be a home's one runner. It is a lock on the home itself, which outlasts any file that is deleted. */
export class HomeClaim {
  #server?: Server;
  #check?: NodeJS.Timeout;

  private constructor(
    private readonly home: string,
    private readonly lockedFd: number,
  ) {}

  /** Undefined if another runner has the home. */
  static async take(home: string): Promise<HomeClaim | undefined> {
    const fd = openSync(home, "r");
    const deadline = performance.now() + LOCK_PATIENCE_MS;
    while (!tryToLock(fd)) {
      if (performance.now() > deadline) return undefined;
      await setTimeout(LOCK_RETRY_MS);
    }
    return new HomeClaim(home, fd);
  }

  /** Listens on the socket, and makes it again whenever it has been deleted. */
  async listen(onClient: (client: Socket) => void, onDeleted: () => void): Promise<void> {
    await this.#bind(onClient);
    this.#check = setInterval(() => {
      if (existsSync(this.#socketPath) || !this.#isStillOurs()) return;
      this.#bind(onClient).then(onDeleted, (error) => console.error("Could not listen again:", error));
    }, SOCKET_CHECK_MS);
  }

  release(): void {
    if (!this.#check) return;
    clearInterval(this.#check);
    this.#check = undefined;
    this.#server?.close();
    try {
      if (this.#isStillOurs()) rmSync(this.#socketPath, { force: true });
    } catch {
      // In a home that cannot be written it stays, and refuses connections.
    }
    closeSync(this.lockedFd);
  }

  get #socketPath(): string {
    return join(runnerDirectory(this.home), SOCKET_NAME);
  }

  /** False once the home has been removed, or another has been put in its place. */
  #isStillOurs(): boolean {
    const locked = fstatSync(this.lockedFd);
    return locked.nlink > 0 && statSync(this.home, { throwIfNoEntry: false })?.ino === locked.ino;
  }

  async #bind(onClient: (client: Socket) => void): Promise<void> {
    const directory = runnerDirectory(this.home);
    this.#server?.close();
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    rmSync(this.#socketPath, { force: true });
    const server = (this.#server = createServer(onClient));
    // A socket's path may be only about 100 bytes long.
    inDirectory(directory, () => server.listen(SOCKET_NAME));
    await once(server, "listening");
  }
}
