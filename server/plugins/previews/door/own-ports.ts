import pLimit from "p-limit";
import type { OpenPort, Site } from "../../../access/sites";
import type { Database } from "../../../store/database";

const MAX_PORTS = 200;

/** The ports of the previews that no name leads to. Each keeps its port across restarts, if that is free. */
export class OwnPorts {
  /** The one that was asked for last comes last. */
  readonly #open = new Map<string, Awaited<ReturnType<OpenPort>>>();
  readonly #inTurn = pLimit(1);
  start!: (openPort: OpenPort) => void;
  /** A call may come before the gateway has handed this over. */
  readonly #openPort = new Promise<OpenPort>((resolve) => (this.start = resolve));

  constructor(
    private readonly database: Database,
    private readonly siteOf: (name: string) => Site,
  ) {}

  reopen(): Promise<void> {
    return this.#inTurn(async () => {
      const openPort = await this.#openPort;
      for (const { name, port } of await this.database.previewPort.findMany()) {
        // If it is taken, the preview gets another when it is next opened.
        const opened = await openPort(port, this.siteOf(name)).catch(() => undefined);
        if (opened) this.#open.set(name, opened);
      }
    });
  }

  find(name: string): number | undefined {
    return this.#open.get(name)?.port;
  }

  take(name: string): Promise<number> {
    return this.#inTurn(async () => {
      const opened = this.#open.get(name) ?? (await this.#openNew(name));
      this.#open.delete(name);
      this.#open.set(name, opened);
      const [oldest = ""] = this.#open.keys();
      if (this.#open.size > MAX_PORTS) await this.#close(oldest);
      return opened.port;
    });
  }

  close(name: string): Promise<void> {
    return this.#inTurn(() => this.#close(name));
  }

  async #openNew(name: string): ReturnType<OpenPort> {
    const opened = await (await this.#openPort)(0, this.siteOf(name));
    const { port } = opened;
    try {
      await this.database.previewPort.upsert({ where: { name }, create: { name, port }, update: { port } });
    } catch (error) {
      await opened.close();
      throw error;
    }
    return opened;
  }

  async #close(name: string): Promise<void> {
    await this.#open.get(name)?.close();
    this.#open.delete(name);
    await this.database.previewPort.deleteMany({ where: { name } });
  }
}
