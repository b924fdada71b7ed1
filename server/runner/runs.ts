import { join } from "node:path";
import { RUNNER_TITLE } from "../system/marks";
import { isAlive, processTable } from "../system/process-table";
import type { Capture } from "./capture";
import { Journal } from "./journal";
import {
  type LaunchSpec,
  type Notice,
  outputDirectory,
  type Result,
  type RunRecord,
  runnerDirectory,
  type StopRequest,
  type StopResult,
} from "./protocol";
import { intendedRun, Run, type RunObserver, type StopReason } from "./run";

/** Every run that this runner answers for. Each change reaches the journal before it is announced. */
export class Runs {
  readonly #runs = new Map<string, Run>();
  readonly #journal: Journal;
  #closing = false;

  readonly #observer: RunObserver = {
    onChange: (run) => {
      this.#journal.save(run.entry);
      this.announce({ type: "run", run: run.record });
    },
    onProgress: (run) => this.announce(progressOf(run.record)),
  };

  constructor(
    private readonly home: string,
    private readonly announce: (notice: Notice) => void,
  ) {
    this.#journal = new Journal(join(runnerDirectory(home), "journal"));
  }

  /** The pid of another runner that still has runs of this journal. The first release's takes no lock on the home. */
  otherRunner(): number | undefined {
    const leaders = this.#journal
      .load()
      .filter(({ record, leaderStart }) => isAlive({ pid: record.pid, start: leaderStart }));
    return leaders
      .map(({ record }) => processTable.find(processTable.find(record.pid)?.parent ?? 0))
      .find((parent) => parent?.name === RUNNER_TITLE)?.pid;
  }

  async recover(): Promise<void> {
    const recoveries = this.#journal.load().map(async (entry) => {
      const run = await Run.recover(entry, outputDirectory(this.home, entry.record.id), this.#observer);
      this.#add(run);
    });
    await Promise.all(recoveries);
  }

  /** Whether the runner could exit and lose nothing. */
  get idle(): boolean {
    return this.#journal.isComplete && this.records().every((record) => record.settled);
  }

  records(): RunRecord[] {
    return [...this.#runs.values()].map((run) => run.record);
  }

  launch(spec: LaunchSpec): void {
    if (this.#closing) throw new Error("Porthole is shutting down.");
    // Noted first: were the runner to die just after the fork, its successor would find the process by its tag.
    const intent = intendedRun(spec);
    this.#journal.save(intent);
    try {
      this.#add(Run.launch(intent, spec, outputDirectory(this.home, spec.id), this.#observer));
    } catch (error) {
      this.#journal.remove(spec.id);
      throw error;
    }
  }

  write(id: string, bytes: Buffer, close: boolean): void {
    if (!this.captureOf(id)) throw new Error("The process has ended.");
    this.#runs.get(id)?.write(bytes, close);
  }

  /** Undefined once the run has ended. */
  captureOf(id: string): Capture | undefined {
    const run = this.#runs.get(id);
    return run?.record.end ? undefined : run?.capture;
  }

  consume(id: string, offset: number): void {
    this.#runs.get(id)?.capture?.hold?.advance(offset);
  }

  /** For when the journal's files may have been deleted. */
  saveAll(): void {
    for (const run of this.#runs.values()) this.#journal.save(run.entry);
  }

  async stop(id: string, request: StopRequest): Promise<StopResult> {
    return (await this.#runs.get(id)?.stop(request, "stopped")) ?? { stopped: false, survivors: [] };
  }

  /** Stops every run, and refuses new ones. */
  async close(request: StopRequest, reason: StopReason): Promise<Result<"shutDown">> {
    this.#closing = true;
    const results = await Promise.all([...this.#runs.values()].map((run) => run.stop(request, reason)));
    return {
      stopped: results.filter((result) => result.stopped).length,
      survivors: results.flatMap((result) => result.survivors),
    };
  }

  forget(id: string): void {
    if (!this.#runs.get(id)?.record.settled) return;
    this.#runs.delete(id);
    this.#journal.remove(id);
  }

  #add(run: Run): void {
    this.#runs.set(run.record.id, run);
    this.#observer.onChange(run);
  }
}

export function progressOf({ id, outputEnd, cols, rows }: RunRecord): Notice {
  return { type: "output", id, end: outputEnd, cols, rows };
}
