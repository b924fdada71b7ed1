import type { CallContext } from "../../kernel/tool";
import { isAlive, type ProcessIdentity, processTable } from "../../system/process-table";
import type { RunnerConnection } from "./runner-connection";

/** The key of a call's metadata in which `porthole run` gives its own pid. */
export const READER_PID = "porthole.reader_pid";

/** The program on this box that launches a run and must get all of its output, if there is one. */
export function readerOf({ metadata, relayQuery }: CallContext): ProcessIdentity | undefined {
  const pid = metadata[READER_PID] ?? "";
  const found = !relayQuery && /^\d{1,9}$/.test(pid) ? processTable.find(Number(pid)) : undefined;
  return found && { pid: found.pid, start: found.start };
}

/** How far each such reader has got. Neither the runner nor retention removes output that one still lacks. */
export class Readers {
  readonly #byRun = new Map<string, { process: ProcessIdentity; offset: number; isTelling?: boolean }>();

  constructor(private readonly runner: RunnerConnection) {}

  add(runId: string, process: ProcessIdentity): void {
    if (!this.#byRun.has(runId)) this.#byRun.set(runId, { process, offset: 0 });
  }

  /** The first offset that each reader lacks, by its run's id. */
  needs(): Map<string, number> {
    for (const [id, { process }] of this.#byRun) if (!isAlive(process)) this.#byRun.delete(id);
    return new Map([...this.#byRun].map(([id, { offset }]) => [id, offset]));
  }

  async advance(runId: string, offset: number): Promise<void> {
    const reader = this.#byRun.get(runId);
    if (!reader) return;
    reader.offset = Math.max(reader.offset, offset);
    if (reader.isTelling) return;
    reader.isTelling = true;
    try {
      for (let told = -1; told < reader.offset;) {
        told = reader.offset;
        await this.runner.request("consume", { id: runId, offset: told });
      }
    } catch {
      // The runner has gone, and its runs' output with it.
    }
    reader.isTelling = false;
  }
}
