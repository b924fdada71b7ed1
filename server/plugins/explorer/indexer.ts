import { createHash } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { messageOf } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import { bundlePath } from "../../store/installation";
import { areCurrent } from "./disk";
import type { IdeInfo } from "./schemas";
import { decodeSnapshot, type Snapshot } from "./snapshot";
import type { UserFolders } from "./source";

const MAX_HEAP_MB = 1024;
const MAX_SILENCE_MS = 60_000;

type Progress = NonNullable<IdeInfo["progress"]>;
export type WorkerMessage = { progress: Progress } | { snapshot: Uint8Array };

export interface IndexJob {
  path: string;
  readerPath: string;
  folders?: UserFolders;
}

/** Reads IDEs in a worker thread, one at a time, and keeps the results on disk. */
export class Indexer {
  readonly #oneAtATime = pLimit(1);

  constructor(
    private readonly directory: string,
    private readonly log: Logger,
  ) {}

  /** The last result, unless a file that went into it has changed. */
  async cached(ideId: string, folders?: UserFolders): Promise<Snapshot | undefined> {
    const snapshot = await readFile(this.#fileOf(ideId, folders))
      .then(decodeSnapshot)
      .catch(() => undefined);
    return snapshot && (await areCurrent(snapshot.stamps)) ? snapshot : undefined;
  }

  async index(
    ideId: string,
    job: IndexJob,
    signal: AbortSignal,
    onProgress: (progress: Progress) => void,
  ): Promise<Snapshot> {
    const turn = this.#oneAtATime(async () => {
      const scratch = join(this.directory, "scratch");
      await mkdir(scratch, { recursive: true, mode: 0o700 });
      try {
        const bytes = await runWorker({ ...job, scratch }, signal, onProgress);
        await this.#store(ideId, job, bytes, join(scratch, "index"));
        return bytes;
      } finally {
        await rm(scratch, { recursive: true, force: true });
      }
    });
    return decodeSnapshot(await turn);
  }

  async forget(ideId: string): Promise<void> {
    await rm(join(this.directory, ideId), { recursive: true, force: true });
  }

  async #store(ideId: string, job: IndexJob, bytes: Buffer, draft: string): Promise<void> {
    try {
      await writeFile(draft, bytes, { mode: 0o600 });
      await this.forget(ideId);
      await mkdir(join(this.directory, ideId));
      await rename(draft, this.#fileOf(ideId, job.folders));
    } catch (error) {
      this.log.warn({ ide_id: ideId, error: messageOf(error) }, "An index could not be cached");
    }
  }

  /**
   * Variables and flags say where users' plugins are, so an index holds only for the values that it was made with. Nor does
   * it hold for a Porthole installed elsewhere, whose readers the index's stamps do not cover.
   */
  #fileOf(ideId: string, folders?: UserFolders): string {
    const places = Object.entries(process.env).filter(([name]) =>
      /^(HOME|XDG_\w+_HOME|VSCODE_(EXTENSIONS|PORTABLE))$/.test(name),
    );
    const key = [bundlePath("explorer-worker"), ...places.map(String).toSorted(), JSON.stringify(folders)];
    const digest = createHash("sha256").update(key.join("\0")).digest("hex");
    return join(this.directory, ideId, `${digest.slice(0, 16)}.jsonl`);
  }
}

async function runWorker(
  workerData: IndexJob & { scratch: string },
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<Buffer> {
  signal.throwIfAborted();
  const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MB };
  const worker = new Worker(bundlePath("explorer-worker"), { workerData, resourceLimits, execArgv: [] });
  const stop = (): void => void worker.terminate();
  const watchdog = setTimeout(stop, MAX_SILENCE_MS);
  signal.addEventListener("abort", stop);
  try {
    return await new Promise((resolve, reject) => {
      worker.on("error", reject);
      worker.on("exit", () => reject(new Error(`It made no progress for ${MAX_SILENCE_MS / 1000} s.`)));
      worker.on("message", (message: WorkerMessage) => {
        watchdog.refresh();
        if ("progress" in message) return onProgress(message.progress);
        const { buffer, byteOffset, byteLength } = message.snapshot;
        resolve(Buffer.from(buffer, byteOffset, byteLength));
      });
    });
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", stop);
    await worker.terminate();
  }
}
