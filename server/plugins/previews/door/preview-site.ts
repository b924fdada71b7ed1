import type { ServerResponse } from "node:http";
import type { Credentials } from "../../../access/credentials";
import type { Site, Visit } from "../../../access/sites";
import { PortholeError } from "../../../kernel/errors";
import { redirect } from "../../../kernel/replies";
import type { Admitted } from "../app/app-side";
import type { Visitor } from "../boxes";
import { SIGN_IN_PATH } from "../notice-page";
import type { Reply } from "../proxy";
import { Cookies } from "./cookies";
import { ENTER_PATH } from "./entrance";
import { confined, isForeign, isNavigation, TOKEN_HEADER, withoutCredentials } from "./isolation";
import type { Holder, Passes } from "./passes";

export const LINK_ENDED = "This link has expired or was revoked. Ask for a new one.";

export interface SiteParts {
  credentials: Credentials;
  passes: Passes;
  /** The dashboard's address, for someone who has come to a preview. */
  dashboardFor(visit: Visit, hasOwnPort: boolean): string;
  /** The holder of a token that this server does not know, if the preview's box does. */
  findGuest: (name: string, token: string, address: string) => Promise<Visitor | undefined>;
  serve(name: string, visitor: Visitor, admitted: Admitted): Promise<void>;
}

/** A preview's origin, on the server that people reach. It finds who is asking, and hands on nothing that proves it. */
export class PreviewSite implements Site {
  constructor(
    private readonly name: string,
    private readonly hasOwnPort: boolean,
    private readonly parts: SiteParts,
  ) {}

  async respond(visit: Visit, response: ServerResponse): Promise<void> {
    const { pathname } = visit.url;
    if (pathname === ENTER_PATH) return this.#enter(visit, response);
    if (pathname === SIGN_IN_PATH) return this.#sendToDashboard(visit, "/", response);
    return this.#serve(visit, response);
  }

  upgrade(visit: Visit, head: Buffer): Promise<void> {
    return this.#serve(visit, head);
  }

  async #serve(visit: Visit, reply: Reply): Promise<void> {
    const { request } = visit;
    const token = request.headers[TOKEN_HEADER]?.toString();
    const cookies = this.#cookiesAt(visit);
    const visitor =
      token === undefined ? this.#browserAt(visit, cookies) : await this.#bearerOf(token, visit);
    if (visitor) {
      const headers = withoutCredentials(visit, cookies, this.parts.credentials);
      const answerHeaders: Admitted["answerHeaders"] = (answered) => confined(answered, cookies);
      return this.parts.serve(this.name, visitor, { visit, reply, headers, answerHeaders });
    }
    if (isNavigation(visit) && !Buffer.isBuffer(reply))
      return this.#sendToDashboard(visit, request.url, reply);
    const fix = `Open it in a browser, or send a Porthole token as the header ${TOKEN_HEADER}.`;
    throw new PortholeError("unauthenticated", `This preview needs a credential. ${fix}`);
  }

  async #bearerOf(token: string, { address }: Visit): Promise<Visitor> {
    const { credentials, findGuest } = this.parts;
    const visitor = credentials.identify(token, "bearer") ?? (await findGuest(this.name, token, address));
    if (visitor) return visitor;
    throw new PortholeError("unauthenticated", "The token is unknown, expired or revoked.");
  }

  #browserAt(visit: Visit, cookies: Cookies): Visitor | undefined {
    const holders = this.#holdersIn(visit, cookies);
    if (holders.length > 0 && isForeign(visit))
      throw new PortholeError("forbidden", "A preview takes no request from a page of another origin.");
    const [visitor] = holders.flatMap((holder): Visitor | [] =>
      "shareHash" in holder ? holder : (this.parts.credentials.find(holder.credentialId) ?? []),
    );
    // A guest has no account to sign in to.
    if (!visitor && holders.some((holder) => "isGuest" in holder && holder.isGuest))
      throw new PortholeError("unauthenticated", LINK_ENDED);
    return visitor;
  }

  #holdersIn(visit: Visit, cookies: Cookies): Holder[] {
    const passes = cookies.passesIn(visit.request.headers.cookie);
    return passes.flatMap((pass) => this.parts.passes.holderOf(pass, this.#placeOf(visit)) ?? []);
  }

  #enter(visit: Visit, response: ServerResponse): void {
    const { passes } = this.parts;
    const admission = passes.redeem(visit.url.searchParams.get("code") ?? "", this.name);
    // The Back button leads here too, and whoever is in already needs no code.
    if (!admission) return redirect(response, "/");
    const pass = passes.issue(admission.holder, this.#placeOf(visit));
    response.setHeader("set-cookie", this.#cookiesAt(visit).settingPass(pass));
    redirect(response, admission.url.href);
  }

  /** Only the dashboard's own page can show a session's key, and it sends the browser back with a code. */
  #sendToDashboard(visit: Visit, path: string | undefined, response: ServerResponse): void {
    const query = new URLSearchParams({ name: this.name, path: path ?? "/" });
    redirect(response, `${this.parts.dashboardFor(visit, this.hasOwnPort)}/preview?${query.toString()}`);
  }

  /** A browser sends a cookie to every port of a host. A server that gets a pass that way has another address. */
  #placeOf({ request }: Visit): string {
    return this.hasOwnPort ? `${this.name} ${request.socket.remoteAddress}` : this.name;
  }

  #cookiesAt({ origin, request }: Visit): Cookies {
    const sharesHost = this.hasOwnPort && request.headers[TOKEN_HEADER] === undefined;
    const place = { isSecure: origin.startsWith("https:"), sharesHost };
    return new Cookies(this.name, this.parts.credentials.cookieName, place);
  }
}
