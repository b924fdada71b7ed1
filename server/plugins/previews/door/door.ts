import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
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
import { sendToEntrance } from "./entrance";
import { isPortholeToken } from "./isolation";
import { OwnPorts } from "./own-ports";
import { type Holder, Passes } from "./passes";
import { LINK_ENDED, PreviewSite, type SiteParts } from "./preview-site";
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

  async followLink(link: Departure, response: ServerResponse): Promise<boolean> {
    const code = link.url.searchParams.get("preview_code") ?? (await this.#codeForGuest(link));
    const admission = this.#parts.passes.find(code ?? "");
    if (code && admission) sendToEntrance(response, admission.url.origin, code);
    return admission !== undefined;
  }

  /** A link on the dashboard's origin that lets one browser in, once. */
  linkFor(holder: Holder, name: string, url: URL, baseUrl: string): string {
    return `${baseUrl}/login?preview_code=${this.#parts.passes.createCode({ name, holder, url })}`;
  }

  /** Gives the preview a port of its own, if it needs one. */
  async originOf(name: string, baseUrl: string): Promise<string> {
    const base = this.peoplesBase(baseUrl);
    return namedOrigin(name, base, this.domain) ?? this.originAt(await this.ownPorts.take(name), base);
  }

  /** With TLS, the command line comes to a plain port of its own, which is another at each start. */
  peoplesBase(baseUrl: string): string {
    const { local_url, url } = this.services.network;
    return baseUrl === local_url ? url : baseUrl;
  }

  originAt(port: number, baseUrl: string): string {
    return `${this.services.network.tls ? "https" : "http"}://${new URL(baseUrl).hostname}:${port}`;
  }

  /** On a hub, the box that has the preview. */
  placeOf(name: string): { box: string; name: string } | undefined {
    return isOfABox(name) ? onBox(name, this.boxes?.names() ?? []) : undefined;
  }

  async #codeForGuest({ url, address, baseUrl }: Departure): Promise<string | undefined> {
    const secret = url.searchParams.get("token");
    if (!secret) return undefined;
    const codeFor = async (name: string, holder: Holder): Promise<string> =>
      this.#parts.passes.createCode({ name, holder, url: new URL(await this.originOf(name, baseUrl)) });

    const caller = this.services.credentials.identify(secret, "link")?.caller;
    const own = this.previews.find(caller?.scope?.find(({ type }) => type === "preview")?.id ?? "");
    if (caller && own) return codeFor(own.record.name, { credentialId: caller.credential_id, isGuest: true });

    const name = url.searchParams.get("preview") ?? "";
    const place = this.placeOf(name);
    const link = place && (await this.boxes?.findLink(place.box, secret, address));
    const isForIt = link && linkToPreview.safeParse(link.share).data?.preview_name === name;
    return isForIt ? codeFor(name, { shareHash: link.shareHash }) : undefined;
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
      key === PREVIEW_HEADER || isPortholeToken(key, value, this.services.credentials) ? undefined : value,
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
