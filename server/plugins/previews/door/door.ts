import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { z } from "zod";
import type { Identity } from "../../../access/credentials";
import type { Arrival, Departure } from "../../../access/passages";
import type { OpenPort, Site, SiteHost, Visit } from "../../../access/sites";
import { PortholeError } from "../../../kernel/errors";
import type { Services } from "../../services";
import type { Admitted, AppSide } from "../app/app-side";
import { type Boxes, PREVIEW_HEADER, type Visitor } from "../boxes";
import { headersOf, rewritten } from "../headers";
import { isOfABox, onBox } from "../names";
import { explaining } from "../notice-page";
import { isUnderLocalhost, nameIn, namedOrigin } from "../origins";
import type { Previews } from "../previews";
import type { Reply } from "../proxy";
import { type Domain, parseDomain, previewSettings } from "../settings";
import { OwnPorts } from "./own-ports";
import { type Holder, Passes } from "./passes";
import { ENTER_PATH, LINK_ENDED, PreviewSite, type SiteParts } from "./preview-site";
import { passToBox } from "./to-box";

const linkToPreview = z.object({ preview_name: z.string() });

/** The previews' door: it tells which preview a request is for, and where people find each. */
export class Door implements SiteHost {
  readonly name = "previews";
  readonly ownPorts: OwnPorts;
  /** Set on a hub. */
  boxes?: Boxes;
  readonly #parts: SiteParts;

  constructor(
    private readonly services: Services,
    private readonly previews: Previews,
    private readonly appSide: AppSide,
  ) {
    const { credentials, home, database } = services;
    this.#parts = {
      credentials,
      passes: new Passes(home.ownerToken() ?? randomUUID()),
      dashboardFor: (visit, hasOwnPort) => this.#dashboardFor(visit, hasOwnPort),
      findGuest: async (name, token, address) => {
        const place = this.placeOf(name);
        const link = place && (await this.boxes?.findLink(place.box, token, address));
        return link && { shareHash: link.shareHash };
      },
      serve: (name, visitor, admitted) => this.#serve(name, visitor, admitted),
    };
    this.ownPorts = new OwnPorts(database, (name) => explaining(new PreviewSite(name, true, this.#parts)));
  }

  get domain(): Domain | undefined {
    return parseDomain(this.services.config.of(previewSettings).preview.domain);
  }

  open(openPort: OpenPort): Promise<void> {
    this.ownPorts.start(openPort);
    return this.ownPorts.reopen();
  }

  siteFor(request: IncomingMessage, url: URL, arrival: Arrival | undefined): Site | undefined {
    if (arrival) return this.#siteForHub(request, arrival);
    const name = nameIn(url.hostname, this.domain);
    return name === undefined ? undefined : explaining(new PreviewSite(name, false, this.#parts));
  }

  async landingOf({
    secret,
    url,
    address,
    baseUrl,
  }: Departure & { secret: string }): Promise<string | undefined> {
    const caller = this.services.credentials.identify(secret, "link")?.caller;
    const own = this.previews.find(caller?.scope?.find(({ type }) => type === "preview")?.id ?? "");
    if (caller && own) {
      const holder = { credentialId: caller.credential_id, isGuest: true };
      return this.entranceFor(holder, own.record.name, await this.originOf(own.record.name, baseUrl));
    }

    const name = url.searchParams.get("preview") ?? "";
    const place = this.placeOf(name);
    const link = place && (await this.boxes?.findLink(place.box, secret, address));
    if (!link || linkToPreview.safeParse(link.share).data?.preview_name !== name) return undefined;
    return this.entranceFor({ shareHash: link.shareHash }, name, await this.originOf(name, baseUrl));
  }

  /** An address that lets one browser in, once. */
  entranceFor(holder: Holder, name: string, origin: string, path = "/"): string {
    return `${origin}${ENTER_PATH}?code=${this.#parts.passes.createCode({ name, holder, path })}`;
  }

  /** Gives the preview a port of its own, if it needs one. */
  async originOf(name: string, baseUrl: string, domain = this.domain): Promise<string> {
    return namedOrigin(name, baseUrl, domain) ?? this.originAt(await this.ownPorts.take(name), baseUrl);
  }

  originAt(port: number, baseUrl: string): string {
    return `${this.services.network.tls ? "https" : "http"}://${new URL(baseUrl).hostname}:${port}`;
  }

  /** On a hub, the box that has the preview. */
  placeOf(name: string): { box: string; name: string } | undefined {
    return isOfABox(name) ? onBox(name, this.boxes?.names() ?? []) : undefined;
  }

  #serve(name: string, visitor: Visitor, admitted: Admitted): Promise<void> {
    const place = this.placeOf(name);
    if (place && this.boxes) return passToBox(this.boxes, place, visitor, admitted);
    return this.#serveHere(name, "caller" in visitor ? visitor : undefined, admitted);
  }

  #serveHere(name: string, identity: Identity | undefined, admitted: Admitted): Promise<void> {
    if (!identity) throw new PortholeError("unauthenticated", LINK_ENDED);
    return this.appSide.serve(name, identity, admitted);
  }

  /** The hub has found who is asking, and sees to the cookies. */
  #siteForHub(request: IncomingMessage, { identity }: Arrival): Site | undefined {
    const name = request.headers[PREVIEW_HEADER]?.toString();
    if (name === undefined) return undefined;
    const headers = rewritten(headersOf(request), (key, value) =>
      key === PREVIEW_HEADER ? undefined : value,
    );
    const serve = async (visit: Visit, reply: Reply): Promise<void> =>
      this.#serveHere(name, identity, { visit, reply, headers, answerHeaders: (answered) => answered });
    return explaining({ respond: serve, upgrade: serve });
  }

  #dashboardFor({ url }: Visit, hasOwnPort: boolean): string {
    const { public_url, url: own } = this.services.network;
    // A tunnel may have any port.
    if (isUnderLocalhost(url)) return `http://localhost:${url.port || 80}`;
    return public_url ?? (hasOwnPort ? this.originAt(Number(new URL(own).port), url.origin) : own);
  }
}
