import { PortholeError } from "../../../kernel/errors";
import { findFreePorts, portsFrom } from "./pool";

/** A named port, or the ports of a Procfile's process. It is stored, so fields may only be added. */
export interface PortClaim {
  name: string;
  /** The first of `count` neighbours. */
  port: number;
  count: number;
  /** For a process, the port that foreman would give it. */
  usual?: number;
  /** The named port that it had until a stranger took it. */
  lost?: number;
  /** The files no longer name it. It is kept, since a service may still use it, and another branch name it again. */
  isRetired?: boolean;
}

export interface Surroundings {
  /** What the stack has had so far. */
  held: PortClaim[];
  /** Whether it can be given to this stack for the first time. */
  isFree(port: number): boolean;
  /** Whether the stack must give up ports that it had, or would usually get. */
  mustLeave(claim: PortClaim): boolean;
  /** Some of it is running, so the news of a lost port still stands. */
  isUp: boolean;
}

const ALONE: Surroundings = { held: [], isFree: () => true, mustLeave: () => false, isUp: false };

/** The ports for one loading of a stack's files. Choosing takes none: only a stack's record holds them. */
export class PortChoice {
  claims: PortClaim[] = [];
  readonly #chosen = new Set<number>();

  constructor(
    private readonly file: string,
    private readonly around = ALONE,
  ) {}

  /** Starts afresh, with the named ports. */
  begin(names: string[]): this {
    this.claims = [];
    this.#chosen.clear();
    for (const name of names.toSorted()) {
      const held = this.around.held.find((one) => one.name === name && one.usual === undefined);
      const lost = this.around.isUp ? held?.lost : undefined;
      if (held && !this.around.mustLeave(held)) this.#add({ name, port: held.port, count: 1, lost });
      else this.#add({ name, port: this.#find(name, 1), count: 1, lost: held?.port });
    }
    return this;
  }

  forProcess(name: string, usual: number, count: number): number {
    const held = this.around.held.find((one) => one.name === name && one.usual === usual);
    const wanted = { name, port: held?.port ?? usual, count, usual };
    const clashes =
      wanted.port !== usual && portsFrom(wanted.port, count).some((port) => this.#chosen.has(port));
    const port = clashes || this.around.mustLeave(wanted) ? this.#find(name, count) : wanted.port;
    this.#add({ ...wanted, port });
    return port;
  }

  /** For the stack's record. */
  toKeep(): PortClaim[] {
    const named = new Set(this.claims.flatMap(({ name, usual }) => (usual === undefined ? name : [])));
    const retired = this.around.held.filter(({ name, usual }) => usual === undefined && !named.has(name));
    return [...this.claims, ...retired.map((claim) => ({ ...claim, isRetired: true }))];
  }

  #add(claim: PortClaim): void {
    this.claims.push(claim);
    for (const port of portsFrom(claim.port, claim.count)) this.#chosen.add(port);
  }

  #find(name: string, count: number): number {
    const isFree = (port: number): boolean => !this.#chosen.has(port) && this.around.isFree(port);
    const port = findFreePorts(`${this.file}\0${name}`, count, isFree);
    if (port !== undefined) return port;
    throw new PortholeError(
      "unavailable",
      `No port is free for ${name}. Remove stacks that you no longer need.`,
    );
  }
}
