import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Release } from "../../kernel/extensions";
import type { PluginContext } from "../../kernel/plugin";
import { toolsPoint } from "../../kernel/points";
import { guestToolName, type Tool } from "../../kernel/tool";
import type { Services } from "../services";

/** What one mount has to serve. */
interface Offer {
  context: PluginContext<Services>;
  /** By the server's own name for each tool. It is given the name that the tool is served under. */
  tools: Map<string, (name: string) => Tool>;
}

interface Served extends Offer {
  names: string[];
  releases: Release[];
}

/** Names and registers the tools of all mounts together, since two of them may come to the same name. */
export class ServedTools {
  readonly #servers = new Map<string, Served>();

  constructor(private readonly context: PluginContext<Services>) {}

  namesOf(server: string): string[] {
    return this.#servers.get(server)?.names ?? [];
  }

  /** Replaces a mount's tools. Without an offer, it takes them away. */
  set(server: string, offer?: Offer): void {
    withdraw(this.#servers.get(server));
    if (offer) this.#servers.set(server, { ...offer, names: [], releases: [] });
    else this.#servers.delete(server);

    const nameOf = this.#naming();
    const changed = [...this.#servers]
      .map(([owner, served]) => ({
        served,
        names: [...served.tools.keys()].map((tool) => nameOf(owner, tool)),
      }))
      .filter(({ served, names }) => !isDeepStrictEqual(served.names, names));
    for (const { served } of changed) withdraw(served);
    for (const { served, names } of changed) {
      for (const [index, make] of [...served.tools.values()].entries())
        served.releases.push(served.context.contribute(toolsPoint, make(names[index] as string)));
      served.names = names;
    }
  }

  /** Of tools that come to one name, the one that is spelt so keeps it. The order of lists and connections has no say. */
  #naming(): (server: string, tool: string) => string {
    const ours = new Set([...this.#servers.values()].flatMap(({ names }) => names));
    const taken = new Set(
      this.context.dispatcher.tools().flatMap(({ name }) => (ours.has(name) ? [] : name)),
    );
    const claims = [...this.#servers].flatMap(([server, { tools }]) =>
      [...tools.keys()].map((tool) => {
        const plain = guestToolName(server, tool);
        const key = keyOf(server, tool);
        return { server, tool, plain, key, rank: `${plain === `${server}__${tool}` ? 0 : 1}${key}` };
      }),
    );
    claims.sort((a, b) => (a.rank < b.rank ? -1 : 1));

    const names = new Map<string, string>();
    const give = (key: string, name: string): void => {
      if (taken.has(name)) return;
      taken.add(name);
      names.set(key, name);
    };
    for (const { key, plain } of claims) give(key, plain);
    for (const { server, tool, key } of claims) {
      for (let digest = digestOf(key); !names.has(key); digest = digestOf(digest))
        give(key, guestToolName(server, `${tool}_${digest}`));
    }
    return (server, tool) => names.get(keyOf(server, tool)) as string;
  }
}

function withdraw(served: Served | undefined): void {
  for (const release of served?.releases.splice(0) ?? []) void release();
}

function keyOf(server: string, tool: string): string {
  return JSON.stringify([server, tool]);
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 6);
}
