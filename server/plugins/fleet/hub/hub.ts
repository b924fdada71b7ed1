import type { Duplex } from "node:stream";
import { hashOf } from "../../../access/credentials";
import type { Role } from "../../../kernel/caller";
import { PortholeError } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import type { PluginContext } from "../../../kernel/plugin";
import { alertsPlugin } from "../../alerts/plugin";
import { previewSettings, type Visitor } from "../../previews/plugin";
import type { Services } from "../../services";
import type { TeamEvent } from "../../team/plugin";
import type { NatsSession } from "../nats-session";
import { ANY_INSTANCE, BEAT_MS, encode, type HubUser, type Opening, subjects } from "../protocol";
import { hostName } from "../schemas";
import { Admission } from "./admission";
import { callOver } from "./call";
import { HubChannel } from "./channel";
import { Hosts, unknownHost } from "./hosts";
import type { Line } from "./line";
import { alertOfOfflineHosts } from "./offline-alerts";

const TICK_MS = 1000;
/** For this long after the hub connects, a box may not have reported yet. */
const SETTLING_MS = BEAT_MS + 1000;

/** The fleet's front. It tells the boxes who its users are, and opens connections to them. */
export class Hub {
  readonly hosts: Hosts;
  readonly #instance = newId();
  readonly #admission: Admission;
  #users = new Map<string, HubUser>();
  #roster = { revision: "", message: Buffer.alloc(0) as Buffer };
  #connectedAt = -Infinity;

  constructor(
    private readonly context: PluginContext<Services>,
    name: string,
    private readonly nats: NatsSession,
  ) {
    this.hosts = new Hosts(context.services.database, context.log);
    this.#admission = new Admission(nats, this.hosts, { name, instance: this.#instance });
  }

  async start(): Promise<void> {
    const { context, hosts, nats } = this;
    await Promise.all([hosts.load(), this.#readUsers()]);
    context.subscribe<TeamEvent>("user.changed", () => this.#readUsers());
    alertOfOfflineHosts(hosts, context);
    const timer = setInterval(() => this.#tick(), TICK_MS);
    context.onRelease(async () => {
      clearInterval(timer);
      for (const line of this.#lines()) line.cut("is out of reach, since the hub is stopping");
      await Promise.all([nats.close(), hosts.save({ all: true })]);
    });

    nats.subscribe(
      subjects.beat("*"),
      ({ subject, data }) => void this.#onBeat(subjects.boxIn(subject), data),
    );
    // The permissions of NATS vouch for the name in a subject, so no box can answer for another.
    nats.subscribe(subjects.reply("*", this.#instance, "*"), ({ subject, data }) =>
      hosts.find(subjects.boxIn(subject))?.line?.receive(subject, data),
    );
    nats.on("up", () => {
      this.#connectedAt = performance.now();
      for (const { name } of hosts.all())
        nats.publish(subjects.toBox(name, ANY_INSTANCE), encode({ type: "report" }));
      for (const line of this.#lines()) line.ping({ now: true });
    });
    await nats.open();
  }

  /** A connection to the box's gateway, on which every request is made as the visitor. */
  async dial(name: string, visitor: Visitor, baseUrl: string): Promise<Duplex> {
    const settlingMs = this.#connectedAt + SETTLING_MS - performance.now();
    if (settlingMs > 0) await this.hosts.waitFor(name, settlingMs);
    const as = await this.#describe(visitor);
    const host = this.hosts.find(name);
    if (this.nats.isUp && host?.online && host.line) {
      if ("credential" in as) host.line.credentialIds.add(as.credential.id);
      const { domain } = this.context.services.config.of(previewSettings).preview;
      return new HubChannel(host.line, { as, base_url: baseUrl, preview_domain: domain ?? undefined });
    }

    // A stranger learns nothing of which boxes there are.
    if ("shareHash" in visitor)
      throw new PortholeError("unavailable", "The box of this link cannot be reached.");
    if (!this.nats.isUp)
      throw new PortholeError("unavailable", `The hub reaches no box. ${this.nats.problem}`);
    if (!host) throw unknownHost(name);
    const lastSeen = new Date(host.lastSeenTime).toISOString();
    throw new PortholeError("unavailable", `The box ${name} is offline.`, {
      hint: `It was last seen at ${lastSeen}.`,
    });
  }

  async call(name: string, visitor: Visitor, tool: string, input: object): Promise<unknown> {
    return callOver(await this.dial(name, visitor, this.context.services.network.url), tool, input);
  }

  async #describe(visitor: Visitor): Promise<Opening["as"]> {
    if ("shareHash" in visitor) return { share_hash: visitor.shareHash };
    const { user_id: id, credential_id, kind, name: label, role } = visitor.caller;
    const { credentials, users } = this.context.services;
    // An agent's own name and role are not its user's.
    const user =
      kind === "person" ? { id, name: label, role } : (this.#users.get(id) ?? toHubUser(await users.get(id)));
    return {
      hub_id: credentials.ownerId,
      user,
      credential: { id: credential_id, kind: kind === "person" ? kind : "agent", label },
    };
  }

  async #onBeat(name: string, message: Uint8Array): Promise<void> {
    if (hostName.safeParse(name).data !== name) return;
    const admitted = await this.#admission.admit(name, message);
    if (!admitted) return;
    const { line, beat } = admitted;
    const { revision } = this.#roster;
    line.hear(beat);
    if (beat.roster !== revision) line.tell(this.#roster.message);
    line.revoke([...line.credentialIds].filter((id) => !this.context.services.credentials.find(id)));
    if (beat.question !== undefined) line.confirm(beat.question, revision);
    line.ping();
    if (!beat.alert) return;
    try {
      await this.context.use(alertsPlugin).accept(name, beat.alert);
      line.tell({ type: "alert_stored", id: beat.alert.id });
    } catch {
      // The database has refused it, and the box offers it again with its next beat.
    }
  }

  async #readUsers(): Promise<void> {
    const users = (await this.context.services.users.list()).map(toHubUser);
    const hub_id = this.context.services.credentials.ownerId;
    const { network } = this.context.services;
    const url = network.public_url ?? network.url;
    const revision = hashOf(JSON.stringify([hub_id, users, url])).slice(0, 16);
    if (revision === this.#roster.revision) return;
    this.#users = new Map(users.map((user) => [user.id, user]));
    this.#roster = {
      revision,
      message: encode({ type: "roster", hub_id, revision, users, confirms: true, url }),
    };
    for (const line of this.#lines()) line.tell(this.#roster.message);
  }

  #tick(): void {
    this.hosts.noticeSilence();
    void this.hosts.save();
  }

  #lines(): Line[] {
    return this.hosts.all().flatMap(({ line }) => line ?? []);
  }
}

function toHubUser({ id, name, role }: { id: string; name: string; role: string }): HubUser {
  return { id, name, role: role as Role };
}
