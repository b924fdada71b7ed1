/** The host logs what extensions leave unhandled, and each extension's log channels are files beside that log. */
import { open, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { LoggedError } from "../../protocol/health";
import type { Owners } from "./owners";

const TAIL_BYTES = 256 * 1024;
const MAX_ERRORS = 50;
const MAX_MESSAGE_LENGTH = 500;
const HOST_LOG = /^(remote)?exthost\.log$/;
const ENTRY_START = /^(?=\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} \[)/m;
const ERROR_ENTRY = /^(\S+) (\S+) \[error\] (.*)/s;
const FRAME = /^[\t ]+at (?:async )?(?:[^(\n]*\()?((?:\/|file:).*):\d+:\d+\)?/gm;
/** How the host begins what it says about an extension. */
const ABOUT = /^(?:\[|Activating extension )([\w-]+\.[\w.-]+)/;

export class LoggedErrors {
  readonly #files = new Map<string, { size: number; errors: LoggedError[] }>();

  constructor(
    private readonly folder: string,
    private readonly owners: Owners,
  ) {}

  /** Newest first. */
  async list(): Promise<LoggedError[]> {
    const reads = (await namesIn(this.folder)).map(async (name) => {
      const path = join(this.folder, name);
      if (HOST_LOG.test(name)) return this.#read(path);
      const id = name.toLowerCase();
      const channels = this.owners.has(id)
        ? (await namesIn(path)).filter((file) => file.endsWith(".log"))
        : [];
      return (await Promise.all(channels.map((file) => this.#read(join(path, file), id)))).flat();
    });
    const errors = (await Promise.all(reads)).flat().reverse();
    return errors.sort((a, b) => b.time - a.time).slice(0, MAX_ERRORS);
  }

  async #read(path: string, owner?: string): Promise<LoggedError[]> {
    const file = await open(path).catch(() => undefined);
    try {
      const stats = await file?.stat();
      if (!file || !stats?.isFile()) return [];
      const { size } = stats;
      const known = this.#files.get(path);
      if (known?.size === size) return known.errors;
      const length = Math.min(size, TAIL_BYTES);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, size - length);
      const entries = buffer.toString("utf8", 0, bytesRead).split(ENTRY_START);
      const errors = entries.flatMap((entry) => this.#parse(entry, owner) ?? []).slice(-MAX_ERRORS);
      this.#files.set(path, { size, errors });
      return errors;
    } finally {
      await file?.close();
    }
  }

  #parse(entry: string, owner?: string): LoggedError | undefined {
    const [, day, hour, text = ""] = ERROR_ENTRY.exec(entry) ?? [];
    // With no zone this is local time, as the log's is.
    const time = Date.parse(`${day}T${hour}`);
    if (Number.isNaN(time)) return undefined;
    const [message = ""] = text.split(/\n[\t ]+at /, 1);
    const named = ABOUT.exec(message)?.[1]?.toLowerCase();
    const onStack = this.owners.firstOf([...text.matchAll(FRAME)].map(([, file = ""]) => file));
    const plugin_id = owner ?? (named && this.owners.has(named) ? named : onStack);
    return { time, message: message.trim().slice(0, MAX_MESSAGE_LENGTH), plugin_id };
  }
}

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
