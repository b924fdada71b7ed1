import { isLoopbackHost } from "../../../shared/loopback";
import { type CallContext, linkTo } from "../../kernel/tool";
import type { Network } from "../services";
import type { Door } from "./door/door";
import { nameAtHub } from "./names";
import { namedOrigin } from "./origins";
import type { Preview } from "./preview";
import type { PreviewInfo } from "./schemas";
import { parseDomain } from "./settings";

/** Tells a caller where a preview is, by the way that the caller came. */
export class Addresses {
  /** On a box, its hub's `preview.domain`. */
  hubDomain?: string;

  constructor(
    private readonly door: Door,
    private readonly network: Network,
  ) {}

  nameOf({ record }: Preview, { relayQuery }: CallContext): string {
    return relayQuery?.host ? nameAtHub(record.name, relayQuery.host) : record.name;
  }

  /** Until a preview that needs a port of its own has one, its address is the dashboard's page that gives it one. */
  infoOf(preview: Preview, call: CallContext): PreviewInfo {
    const name = this.nameOf(preview, call);
    const base = call.relayQuery ? call.baseUrl : this.door.peoplesBase(call.baseUrl);
    const named = namedOrigin(name, base, call.relayQuery ? parseDomain(this.hubDomain) : this.door.domain);
    const ownPort = named || call.relayQuery ? undefined : this.door.ownPorts.find(name);
    const origin = named ?? (ownPort && this.door.originAt(ownPort, base));
    return {
      preview_id: preview.id,
      url: origin ? `${origin}/` : linkTo(call, "/preview", { name }),
      name,
      process_id: preview.record.run?.id,
      port: preview.record.port,
      warning:
        ownPort && this.#isBehindProxy(call)
          ? `Its port is open on ${this.network.host} only. Behind a reverse proxy, set preview.domain in config.yaml.`
          : undefined,
    };
  }

  /** Whether the caller comes through something that passes on Porthole's one port, and no other. */
  #isBehindProxy({ baseUrl }: CallContext): boolean {
    const { host, local_url, tls } = this.network;
    return isLoopbackHost(host) && !tls && new URL(baseUrl).port !== new URL(local_url).port;
  }
}
