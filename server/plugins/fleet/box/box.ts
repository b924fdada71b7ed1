import { EventEmitter, once } from "node:events";
import type { Msg } from "@nats-io/transport-node";
import { entrancesPoint } from "../../../access/passages";
import { PortholeError } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import type { PluginContext } from "../../../kernel/plugin";
import { callPoliciesPoint } from "../../../kernel/points";
import { alertsPlugin } from "../../alerts/plugin";
import type { ApprovalEvent } from "../../approvals/plugin";
import { previewsPlugin } from "../../previews/plugin";
import type { Services } from "../../services";
import type { TeamEvent } from "../../team/plugin";
import type { NatsSession } from "../nats-session";
import {
  ANY_INSTANCE,
  BEAT_MS,
  type Confirmation,
  decode,
  encode,
  hubMessage,
  PROTOCOL,
  type Roster,
  subjects,
} from "../protocol";
import type { Reporter } from "../reporter";
import type { HostReport } from "../schemas";
import type { FleetSettings } from "../settings";
import { AlertOutbox } from "./alert-outbox";
import type { Respond } from "./channel";
import { Channels } from "./channels";
import { BoxClock } from "./clock";
import { Confirmations } from "./confirmations";
import { Repeats } from "./repeats";
import { Visitors } from "./visitors";

const VERDICT_WAIT_MS = 2500;

/** A server's part in a fleet: it reports on a beat, and serves what the hub asks. */
export class Box {
  readonly #instance = newId();
  readonly #visitors: Visitors;
  readonly #channels: Channels;
  readonly #confirmations: Confirmations;
  readonly #outbox: AlertOutbox;
  readonly #clock = new BoxClock();
  /** Whether a hub takes this box, refuses it, or is away. */
  readonly #verdicts = new EventEmitter<{ verdict: [] }>();
  #rosterRevision = "";
  /** Its changes of rights are in force, even if the database has not taken them yet. */
  #heardRevision = "";
  #refusal?: string;
  #report?: HostReport;

  constructor(
    private readonly context: PluginContext<Services>,
    private readonly settings: FleetSettings,
    private readonly nats: NatsSession,
    private readonly reporter: Reporter,
  ) {
    this.#visitors = new Visitors(context.services, settings.maxRole);
    this.#channels = new Channels(settings.name, this.#visitors, new Repeats(context), context.log);
    this.#confirmations = new Confirmations(this.#visitors, () => this.#beat());
    this.#outbox = new AlertOutbox(context, settings.maxRole, () => this.#beat());
  }

  /** Fails only if the hub refuses the box straight away. */
  async start(): Promise<void> {
    const { context, nats } = this;
    const timer = setInterval(() => void this.#measure().then(() => this.#beat()), BEAT_MS);
    context.onRelease(async () => {
      clearInterval(timer);
      this.#channels.closeAll();
      this.#beat({ leaving: true });
      await nats.close();
    });
    context.subscribe<TeamEvent>("user.changed", ({ resource }) =>
      this.#visitors.forgetIfRemoved(resource.id),
    );
    // A request has little time, so the hub hears of it before the next beat.
    context.subscribe<ApprovalEvent>("approval.changed", () => this.#measure().then(() => this.#beat()));
    // It comes after the approvals' policy, since this plugin starts after theirs.
    context.contribute(callPoliciesPoint, this.#confirmations);
    context.contribute(entrancesPoint, this.#channels);
    await Promise.all([this.#visitors.load(), this.#measure()]);

    for (const instance of [this.#instance, ANY_INSTANCE])
      nats.subscribe(subjects.toBox(this.settings.name, instance), (message) => this.#receive(message));
    nats.on("up", () => this.#beat());
    await nats.open();
    const signal = AbortSignal.timeout(VERDICT_WAIT_MS);
    if (nats.isUp) await once(this.#verdicts, "verdict", { signal }).catch(() => {});
    if (this.#refusal) throw new PortholeError("conflict", this.#refusal);
  }

  async #measure(): Promise<void> {
    try {
      this.#report = await this.reporter.report();
    } catch (error) {
      this.context.log.error({ err: error }, "The box could not be summed up for its hub");
    }
  }

  #beat(extra: { leaving?: boolean } = {}): void {
    const [{ name }, report] = [this.settings, this.#report];
    if (!report) return;
    const hasWork = this.#channels.areOpen || this.#confirmations.isWaiting;
    const beat = {
      protocol: PROTOCOL,
      instance: this.#instance,
      roster: this.#rosterRevision,
      report,
      clock: this.#clock.now(),
      credential_ids: this.#visitors.credentialIds,
      question: hasWork ? this.#confirmations.asked : undefined,
      alert: this.#outbox.offered,
      ...extra,
    };
    // A hub never replies. NATS itself does, with an empty message, if no hub is listening.
    this.nats.publish(subjects.beat(name), encode(beat), subjects.toBox(name, this.#instance));
  }

  #receive({ data, reply }: Msg): void {
    if (data.length === 0) return void this.#verdicts.emit("verdict");
    const { head: message, bytes = Buffer.alloc(0) } = decode(hubMessage, data) ?? {};
    const respond: Respond = (...answer) => {
      if (reply) this.nats.publish(reply, encode(...answer));
    };
    switch (message?.type) {
      case "send":
      case "pull": {
        if (message.opening) this.context.use(previewsPlugin).setHubDomain(message.opening.preview_domain);
        const channel = this.#channels.use(message.channel, message.opening);
        if (!channel) respond({ problem: "It has closed this connection." });
        else if (message.type === "send") channel.send(message, bytes, this.#clock.now(), respond);
        // In a cluster, this box's NATS may take less than the hub's.
        else channel.pull(message.offset, Math.min(message.max_bytes, this.nats.roomBytes), respond);
        break;
      }
      case "close":
        return this.#channels.close(message.channel);
      case "ping":
        for (const id of message.channels) this.#channels.use(id);
        return respond({});
      case "report":
        return this.#beat();
      case "roster":
        return void this.#follow(message);
      case "confirm":
        return void this.#confirm(message);
      case "revoke":
        return void this.#visitors.revoke(message.credential_ids).then(
          () => respond({}),
          (error: unknown) => this.context.log.error({ err: error }, "A hub's credential could not be ended"),
        );
      case "alert_stored":
        return this.#outbox.onStored(message.id);
      case "refuse":
        // For good: a box that took the name later would be sent calls that were meant for the other.
        this.#refusal = message.reason;
        // While the server starts, the refusal ends it. Later it carries on alone.
        if (!this.#verdicts.emit("verdict")) void this.nats.close(message.reason);
        break;
      case undefined:
        return this.context.log.warn({}, "A message from the hub was not understood");
    }
  }

  async #confirm({ question, roster, channels }: Confirmation): Promise<void> {
    this.#channels.keepOnly(channels);
    await this.#visitors.settled();
    if (roster === this.#heardRevision) this.#confirmations.answer(question);
  }

  async #follow(roster: Roster): Promise<void> {
    this.#confirmations.areOffered = roster.confirms;
    this.#heardRevision = roster.revision;
    this.#verdicts.emit("verdict");
    if (roster.url)
      this.context.use(alertsPlugin).links.setHub({ url: roster.url, host: this.settings.name });
    try {
      await this.#visitors.follow(roster);
      this.#rosterRevision = roster.revision;
    } catch (error) {
      this.context.log.error({ err: error }, "The hub's users could not be updated");
    }
  }
}
