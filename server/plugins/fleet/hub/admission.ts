import type { NatsSession } from "../nats-session";
import { type Beat, beat, beatHead, decode, PROTOCOL } from "../protocol";
import type { Hosts } from "./hosts";
import { Line } from "./line";

const MAX_HOSTS = 5000;
const PROBE_MS = 1500;

/** Decides from its beat whether a server may have the name that it reports under. */
export class Admission {
  readonly #contested = new Set<string>();

  constructor(
    private readonly nats: NatsSession,
    private readonly hosts: Hosts,
    private readonly hub: { name: string; instance: string },
  ) {}

  /** The box's line and its beat, if it is in the fleet after this one. */
  async admit(name: string, message: Uint8Array): Promise<{ line: Line; beat: Beat } | undefined> {
    const current = decode(beat, message)?.head;
    const head = current ?? decode(beatHead, message)?.head;
    if (!head) return undefined;
    const host = this.hosts.find(name);
    const holder = host?.line;
    const isHolder = holder?.instance === head.instance;
    if (head.leaving) return host && isHolder ? void this.hosts.leave(host) : undefined;

    const line = isHolder ? holder : new Line(this.nats, this.hub.instance, name, head.instance);
    const refuse = (reason: string): undefined => void line.tell({ type: "refuse", reason });
    if (name === this.hub.name)
      return refuse(`The hub itself is named ${name}. Give this box another --name.`);
    if (!host && this.hosts.size >= MAX_HOSTS)
      return refuse(`The hub has its limit of ${MAX_HOSTS} boxes. Forget some on its Hosts page.`);

    if (holder && !isHolder) {
      if (this.#contested.has(name)) return undefined;
      this.#contested.add(name);
      const isTaken = await holder.probe(PROBE_MS).finally(() => this.#contested.delete(name));
      if (isTaken) {
        this.hosts.setProblem(name, "A second box tried to join under this name, and was refused.");
        return refuse(
          `Another box named ${name} is already in the fleet. Stop it, or give this one another --name.`,
        );
      }
    }
    if (!current || head.protocol !== PROTOCOL) {
      const problem = `The box speaks version ${head.protocol} of the fleet protocol, and the hub ${PROTOCOL}.`;
      this.hosts.setProblem(name, `${problem} Upgrade the older one.`);
      return refuse(`${problem} Upgrade the older one.`);
    }
    this.hosts.hear(line, current.report);
    return { line, beat: current };
  }
}
