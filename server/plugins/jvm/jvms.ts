import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Release } from "../../kernel/extensions";
import type { Logger } from "../../kernel/logger";
import { isSameProcess, type ProcessEntry, processTable } from "../../system/process-table";
import { type Attachment, type IdeFamily, notAttached, type Program } from "../ides/plugin";
import type { Jars } from "./jars";
import { Jvm } from "./jvm";
import { loadProbe } from "./load-probe";
import { runtimeOf } from "./process-facts";
import { recogniseJvm, type RunningJvm } from "./recognise";

const CHECK_INTERVAL_MS = 1000;
/** The pid, the process's start and the probe's build. These files are all that is stored of an attach. */
const SOCKET_NAME = /^(\d+)-(\d+)-(\w+)\.sock$/;

const status = z.object({ has_windows: z.boolean(), warnings: z.array(z.string()) });

interface Loaded {
  jvm: Jvm;
  warnings: string[];
}

/** The JVMs that are attached. They stay so while the server is away. */
export class Jvms implements IdeFamily {
  readonly name = "jvm";
  readonly leave = "See its windows, editors and logged errors, and click and type in it.";
  readonly #attached = new Set<Jvm>();
  readonly #listeners = new Set<(jvm: Jvm) => void>();
  /** By pid. Calls that arrive together share one. */
  readonly #loading = new Map<number, Promise<Loaded>>();
  readonly #checks = setInterval(() => this.list().forEach((jvm) => jvm.check()), CHECK_INTERVAL_MS).unref();

  constructor(
    private readonly jars: Jars,
    private readonly log: Logger,
  ) {}

  list(): Jvm[] {
    return [...this.#attached];
  }

  attached(): Jvm[] {
    return this.list();
  }

  find(ideId: string): Jvm | undefined {
    return this.list().find(({ id }) => id === ideId);
  }

  get(ideId: string): Jvm {
    const jvm = this.find(ideId);
    if (jvm) return jvm;
    throw notAttached(ideId);
  }

  /** The listener also hears of those that are attached already. */
  onAttached(listener: (jvm: Jvm) => void): Release {
    this.#listeners.add(listener);
    this.list().forEach(listener);
    return () => void this.#listeners.delete(listener);
  }

  async recognise(processes: ProcessEntry[]): Promise<RunningJvm[]> {
    return (await Promise.all(processes.map(recogniseJvm))).filter((jvm) => jvm !== undefined);
  }

  async attach(running: RunningJvm): Promise<Attachment> {
    const { pid } = running;
    const loading = this.#loading.get(pid) ?? this.#load(running).finally(() => this.#loading.delete(pid));
    this.#loading.set(pid, loading);
    const { jvm, warnings } = await loading;
    const { has_windows, warnings: missing } = await jvm.ask("status", {}, status);
    return { ides: [jvm], pageId: has_windows ? jvm.id : undefined, warnings: [...warnings, ...missing] };
  }

  async detach(program: Program): Promise<string[]> {
    return (
      (await this.list()
        .find((jvm) => isSameProcess(jvm, program))
        ?.detach()) ?? []
    );
  }

  /** Takes up what an earlier server attached. It asks no JVM anything, since one may be stopped. */
  async resume(): Promise<void> {
    const { folder } = this.jars;
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      const [, pid, start, build] = SOCKET_NAME.exec(name) ?? [];
      if (!pid) continue;
      const socket = join(folder, name);
      const entry = processTable.find(Number(pid));
      const running = entry && entry.start === start ? await recogniseJvm(entry) : undefined;
      const runtime = running && runtimeOf(running.pid);
      if (runtime && build === this.jars.build) {
        this.#keep(new Jvm(running, runtime.home, socket, Math.round(statSync(socket).mtimeMs)));
        continue;
      }
      // The probe of another release leaves once its socket has gone, and today's takes its place.
      rmSync(socket);
      if (running)
        this.attach(running).catch((error: unknown) => this.log.warn({ err: error }, "A JVM stays detached"));
    }
  }

  close(): void {
    clearInterval(this.#checks);
  }

  async #load(running: RunningJvm): Promise<Loaded> {
    const { pid, start } = running;
    const known = this.list().find((jvm) => isSameProcess(jvm, running));
    known?.check();
    if (known && !known.ended.aborted) return { jvm: known, warnings: [] };
    const socket = join(this.jars.folder, `${pid}-${start}-${this.jars.build}.sock`);
    const { javaHome, warnings } = await loadProbe(running, this.jars, socket);
    return { jvm: this.#keep(new Jvm(running, javaHome, socket, Date.now())), warnings };
  }

  #keep(jvm: Jvm): Jvm {
    this.#attached.add(jvm);
    jvm.ended.addEventListener("abort", () => this.#attached.delete(jvm));
    for (const listener of this.#listeners) listener(jvm);
    return jvm;
  }
}
