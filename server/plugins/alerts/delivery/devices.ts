import { hashOf } from "../../../access/credentials";
import type { Caller } from "../../../kernel/caller";
import { PortholeError } from "../../../kernel/errors";
import type { PluginContext } from "../../../kernel/plugin";
import type { Services } from "../../services";
import type { Alerts } from "../alerts";
import type { Notes } from "../notes";
import { lookRepeatedly } from "../repeat";
import type { Alert, AlertType, Message } from "../schemas";
import { alertSettings } from "../settings";
import type { Courier } from "./courier";
import { Couriers } from "./couriers";
import { DeliveryError, post } from "./post";
import { newServerKeys, pushMessage, type PushTarget, type ServerKeys } from "./push-message";
import { isPushService } from "./push-services";

const MAX_DEVICES_EACH = 10;
const WARNING_MS = 3 * 24 * 3600 * 1000;
const EXPIRY_LOOK_MS = 3600 * 1000;
/** How a push service says that a subscription has ended. */
const GONE_STATUSES = [404, 410];

export interface Device extends PushTarget {
  label: string;
  events?: AlertType[];
  /** The sign-in that it was added with. It has that one's rights, and ends with it. */
  credentialId: string;
  /** It has been told that this sign-in is about to expire. */
  isWarned?: boolean;
}

/** The browsers that people get pushes on. */
export class Devices {
  readonly #services: Services;
  readonly #devices: Notes<Device>;
  readonly #keys: Notes<ServerKeys>;
  readonly #couriers: Couriers;

  constructor(
    private readonly alerts: Alerts,
    context: PluginContext<Services>,
  ) {
    this.#services = context.services;
    this.#devices = alerts.notes("device");
    this.#keys = alerts.notes("push_keys");
    this.#couriers = new Couriers(alerts, alerts.notes("device_place"));
    this.#follow();
    context.onRelease(() => this.#couriers.stop());
    lookRepeatedly(context, EXPIRY_LOOK_MS, () => void this.#warnOfExpiry())();
  }

  /** Made at first use. */
  async serverKeys(): Promise<ServerKeys> {
    const made = this.#keys.get("server") ?? (await newServerKeys());
    // Another call may have been quicker.
    const keys = this.#keys.get("server") ?? made;
    await this.#keys.commit("server", keys);
    return keys;
  }

  listFor({ user_id }: Caller): { id: string; device: Device }[] {
    const all = this.#devices.entries().map(([id, device]) => ({ id, device }));
    return all.filter(({ device }) => this.#ownerOf(device)?.user_id === user_id);
  }

  courierOf(id: string, person: Caller): Courier {
    this.#requireOwn(id, person);
    return this.#couriers.of(id);
  }

  /** Returns its id. The same browser again replaces what it had. */
  async add(wanted: Omit<Device, "credentialId">, person: Caller): Promise<string> {
    const refusal = this.#refusalOf(wanted.endpoint);
    if (refusal) throw new PortholeError("invalid_input", refusal);
    const id = hashOf(wanted.endpoint).slice(0, 16);
    if (this.listFor(person).filter((other) => other.id !== id).length >= MAX_DEVICES_EACH)
      throw new PortholeError("conflict", `You have ${MAX_DEVICES_EACH} devices already. Remove one first.`);
    await this.#change(id, { ...wanted, credentialId: person.credential_id });
    return id;
  }

  async remove(id: string, person: Caller): Promise<void> {
    this.#requireOwn(id, person);
    await this.#change(id, undefined);
  }

  async #change(id: string, device: Device | undefined): Promise<void> {
    const stored = this.#devices.commit(id, device);
    // At once, so that a device is stored with its place in the log, and again in case it is taken back.
    this.#follow();
    await stored.finally(() => this.#follow());
  }

  /** Or its pushes would stop, and the silence would pass for good news. */
  async #warnOfExpiry(): Promise<void> {
    for (const [id, device] of this.#devices.entries()) {
      const expiry =
        this.#services.credentials.find(device.credentialId)?.row.expiresAt?.getTime() ?? Infinity;
      if (device.isWarned || expiry - Date.now() > WARNING_MS || this.#devices.get(id) !== device) continue;
      const title = "Alerts to this device end soon, with its sign-in. Sign out, sign in, and add it again";
      const { success } = await this.#couriers.of(id).tellNow("sign_in_ending", title);
      if (success && this.#devices.get(id) === device) this.#devices.set(id, { ...device, isWarned: true });
    }
  }

  #requireOwn(id: string, person: Caller): void {
    if (this.listFor(person).some((own) => own.id === id)) return;
    throw new PortholeError("not_found", "You have no such device.", { hint: "See alert_list_devices." });
  }

  #ownerOf({ credentialId }: Device): Caller | undefined {
    return this.#services.credentials.find(credentialId)?.caller;
  }

  #refusalOf(endpoint: string): string | undefined {
    if (isPushService(endpoint, this.#services.config.of(alertSettings).alerts.push_services))
      return undefined;
    const { origin } = new URL(endpoint);
    return `${origin} is not a push service that Porthole knows. An admin can list it in alerts.push_services.`;
  }

  #follow(): void {
    for (const [id, device] of this.#devices.entries())
      if (!this.#ownerOf(device)) this.#devices.set(id, undefined);
    this.#couriers.serve(
      this.#devices.entries().map(([id]) => ({
        id,
        wants: (alert) => this.#wants(id, alert),
        send: (message, signal) => this.#send(id, message, signal),
      })),
    );
  }

  #wants(id: string, alert: Alert): boolean {
    const device = this.#devices.get(id);
    const owner = device && this.#ownerOf(device);
    if (!owner) return false;
    return this.alerts.mayTell(owner, alert) && (device.events?.includes(alert.type) ?? true);
  }

  async #send(id: string, message: Message, signal: AbortSignal): Promise<void> {
    const device = this.#devices.get(id);
    if (!device) return;
    // An admin may have taken its service off the list since.
    const refusal = this.#refusalOf(device.endpoint);
    if (refusal) throw new DeliveryError(refusal);
    const keys = this.#keys.get("server") ?? (await this.serverKeys());
    const request = await pushMessage(message, device, keys, this.#services.network.public_url);
    await post(device.endpoint, request, signal).catch((error: unknown) => {
      if (error instanceof DeliveryError && GONE_STATUSES.includes(error.status ?? 0)) {
        this.#devices.set(id, undefined);
        this.#follow();
      }
      throw error;
    });
  }
}
