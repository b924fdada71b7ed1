import type { PluginContext } from "../../kernel/plugin";
import type { Services } from "../services";
import type { Hub } from "./hub/hub";
import type { NatsSession } from "./nats-session";
import { BEAT_MS } from "./protocol";
import { Reporter } from "./reporter";
import type { FleetEvent, HostInfo } from "./schemas";
import type { FleetSettings } from "./settings";

/** This server's place in a fleet, which may be none. */
export class Fleet {
  readonly settings: FleetSettings;
  hub?: Hub;
  readonly #reporter: Reporter;
  #nats?: NatsSession;

  constructor(private readonly context: PluginContext<Services>) {
    this.settings = context.services.fleet;
    this.#reporter = new Reporter(context, this.settings.maxRole);
  }

  get role(): "alone" | "box" | "hub" {
    if (this.settings.isHub) return "hub";
    return this.settings.servers.length > 0 ? "box" : "alone";
  }

  async join(): Promise<void> {
    if (this.role === "alone") return;
    const { context, settings } = this;
    for (const risk of risksOf(settings)) context.services.tell(`Warning: ${risk}`);
    // The NATS client is loaded only now, which keeps a lone server's start quick.
    const nats = new (await import("./nats-session")).NatsSession(settings);
    this.#nats = nats.on("change", () => this.#onNatsChange(nats));
    nats.on("up", () => context.services.tell(`Connected to NATS as ${settings.name}.`));
    if (!settings.isHub)
      return new (await import("./box/box")).Box(context, settings, nats, this.#reporter).start();

    const hub = new (await import("./hub/hub")).Hub(context, settings.name, nats);
    this.hub = hub;
    hub.hosts.on("change", () => this.#announce("fleet.changed"));
    hub.hosts.on("approvals", () => this.#announce("fleet.approvals_changed"));
    const timer = setInterval(() => this.#announce("fleet.measured"), BEAT_MS);
    context.onRelease(() => clearInterval(timer));
    await hub.start();
  }

  /** This server first. */
  async list(withReports: boolean): Promise<HostInfo[]> {
    const own: HostInfo = {
      name: this.settings.name,
      online: true,
      local: true,
      last_seen_time: Date.now(),
      problem: this.#nats?.problem,
      report: withReports ? await this.#reporter.report() : undefined,
    };
    const boxes = this.hub?.hosts.list() ?? [];
    return [own, ...(withReports ? boxes : boxes.map((box) => ({ ...box, report: undefined })))];
  }

  #onNatsChange({ problem }: NatsSession): void {
    this.context.setProblem(problem);
    this.#announce("fleet.changed");
    if (!problem) return;
    this.context.log.warn({ problem }, "The link to the fleet has a problem");
    this.context.services.tell(`Warning: ${problem}`);
  }

  #announce(type: FleetEvent["type"]): void {
    const resource = { type: "fleet", id: this.settings.name };
    this.context.publish({ type, resource, audience: { role: "viewer" }, data: null } satisfies FleetEvent);
  }
}

function risksOf({ servers, credentials }: FleetSettings): string[] {
  if (!credentials)
    return ["Without --credentials, any account on this machine can act as the hub, or as a box."];
  const exposed = credentials.tls ? [] : servers.filter(({ isTls, isLoopback }) => !isTls && !isLoopback);
  return exposed.map(({ url }) => `Calls and output go to ${url} unencrypted. Use a tls:// URL or a VPN.`);
}
