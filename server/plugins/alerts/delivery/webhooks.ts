import { hashOf } from "../../../access/credentials";
import { PortholeError } from "../../../kernel/errors";
import type { PluginContext } from "../../../kernel/plugin";
import { changedKeys, type ConfigFile } from "../../../store/config-file";
import type { Services } from "../../services";
import type { Alerts } from "../alerts";
import type { AlertType } from "../schemas";
import { alertSettings, type WebhookSettings } from "../settings";
import type { Courier, Receiver } from "./courier";
import { Couriers } from "./couriers";
import { FORMATS } from "./formats";
import { post } from "./post";

const PATH = ["alerts", "webhooks"];

interface Webhook {
  id: string;
  /** Its place in the file's list. */
  index: number;
  settings: WebhookSettings;
}

/** The webhooks of config.yaml, whether they are edited by hand or through a tool. */
export class Webhooks {
  readonly #config: ConfigFile;
  readonly #couriers: Couriers;
  #all: Webhook[] = [];

  constructor(
    private readonly alerts: Alerts,
    context: PluginContext<Services>,
  ) {
    this.#config = context.services.config;
    this.#couriers = new Couriers(alerts, alerts.notes("webhook_place"));
    this.#follow();
    context.onRelease(() => this.#couriers.stop());
    context.onRelease(this.#config.onChange(() => this.#follow()));
  }

  list(): (Webhook & { courier: Courier })[] {
    return this.#all.map((webhook) => ({ ...webhook, courier: this.#couriers.of(webhook.id) }));
  }

  courierOf(id: string): Courier {
    return this.#couriers.of(this.#get(id).id);
  }

  /** Returns its id. */
  add(settings: WebhookSettings): string {
    this.#config.reload();
    const index = this.#all.length;
    this.#config.edit([[[...PATH, index], settings]]);
    return this.#idAt(index);
  }

  /** Returns its id, which is another if its address or format has changed. */
  update(id: string, changes: Partial<WebhookSettings>): string {
    this.#config.reload();
    const { index, settings } = this.#get(id);
    this.#config.edit(changedKeys([...PATH, index], settings, { ...settings, ...changes }));
    return this.#idAt(index);
  }

  remove(id: string): void {
    this.#config.reload();
    this.#config.edit([[[...PATH, this.#get(id).index], undefined]]);
  }

  #idAt(index: number): string {
    return idOf(this.#config.of(alertSettings).alerts.webhooks, index);
  }

  #get(id: string): Webhook {
    const webhook = this.#all.find((one) => one.id === id);
    if (webhook) return webhook;
    throw new PortholeError("not_found", "There is no such webhook. It may have been edited.", {
      hint: "See alert_list_webhooks.",
    });
  }

  #follow(): void {
    const { webhooks } = this.#config.of(alertSettings).alerts;
    const before = this.#all;
    this.#all = webhooks.map((settings, index) => ({ id: idOf(webhooks, index), index, settings }));
    // One that has another address or format in the same place has been mended.
    const isIn = (all: Webhook[], { id }: Webhook): boolean => all.some((one) => one.id === id);
    for (const webhook of this.#all) {
      const old = before.length === webhooks.length ? before[webhook.index] : undefined;
      if (old && !isIn(this.#all, old) && !isIn(before, webhook)) this.#couriers.handOver(old.id, webhook.id);
    }
    this.#couriers.serve(this.#all.map((webhook) => this.#receiverFor(webhook)));
  }

  #receiverFor({ id, settings: { url, format } }: Webhook): Receiver {
    return {
      id,
      wants: ({ type }) => takes(this.#get(id).settings, type),
      send: (message, signal) =>
        post(url, FORMATS[format](message, this.alerts.links.urlOf(message)), signal),
    };
  }
}

/** It outlasts a move in the list and a change of events, and does not give the address away. */
function idOf(all: WebhookSettings[], index: number): string {
  const targets = all.map(({ format, url }) => `${format} ${url}`);
  const twinsBefore = targets.slice(0, index).filter((target) => target === targets[index]).length;
  return hashOf(`${targets[index]} ${twinsBefore}`).slice(0, 16);
}

/** Each turn of each person's chats is too much for a team's channel, unless it asks. */
function takes({ events }: WebhookSettings, type: AlertType): boolean {
  return events ? events.includes(type) : type !== "turn_ended";
}
