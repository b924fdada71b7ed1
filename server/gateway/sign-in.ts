import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import { type CredentialDraft, type Credentials, type Identity, newCookie } from "../access/credentials";
import type { LoginCodes } from "../access/login-codes";
import { MAX_PASSWORD_LENGTH, newPassword } from "../access/passwords";
import { RateLimit } from "../access/rate-limit";
import { foldedName, type Users } from "../access/users";
import type { Dispatcher } from "../kernel/dispatcher";
import { PortholeError } from "../kernel/errors";
import { redirect, sendJson } from "../kernel/replies";
import { validate } from "../kernel/validate";
import type { Arrivals } from "./arrivals";
import { type Browsers, redirectToEndedShare, redirectToShare, redirectWithKey } from "./browsers";
import { addressOf, bearerToken, readJson } from "./http";

export const HOME_PAGE = "/processes";

const PASSWORD_SESSION_MS = 30 * 24 * 3600 * 1000;
const MAX_BODY_BYTES = 4096;
const LIMIT_WINDOW_MS = 5 * 60 * 1000;
// One slash and no backslash: a browser reads "//" and "/\" as the start of another host.
const LOCAL_PATH = /^\/(?!\/)[!-[\]-~]*$/;

const withToken = z.object({ token: z.string().trim() });
const withPassword = z.object({ name: z.string().max(200), password: z.string().max(MAX_PASSWORD_LENGTH) });
const ticketRequest = z.object({ path: z.string().regex(LOCAL_PATH) });
const joining = z.object({ code: z.string(), password: newPassword.optional() });

export interface Access {
  credentials: Credentials;
  users: Users;
  loginCodes: LoginCodes;
}

/** Finds who a request is from, and trades links, tokens and passwords for sessions. */
export class SignIn {
  readonly #failuresByAddress = new RateLimit(20, LIMIT_WINDOW_MS);
  readonly #failuresByName = new RateLimit(5, LIMIT_WINDOW_MS);

  constructor(
    private readonly access: Access,
    private readonly browsers: Browsers,
    private readonly arrivals: Arrivals,
    private readonly dispatcher: Dispatcher,
  ) {}

  identify(request: IncomingMessage, url: URL): Identity | undefined {
    const arrival = this.arrivals.of(request);
    if (arrival) return arrival.identity;
    const token = bearerToken(request);
    return token ? this.access.credentials.identify(token, "bearer") : this.browsers.identify(request, url);
  }

  /** A page's own request cannot carry the key, and no page holds data. So a cookie is enough to be shown one. */
  mayShowPages(request: IncomingMessage, url: URL, response: ServerResponse): boolean {
    this.browsers.clearLinkCookies(request, response);
    return (this.browsers.cookieOf(request) ?? this.identify(request, url)) !== undefined;
  }

  /** What a request shows that may be a share link's token. */
  linkSecretOf(request: IncomingMessage, url: URL): string | undefined {
    return (
      bearerToken(request) ?? (url.searchParams.has("share") ? this.browsers.keyOf(request, url) : undefined)
    );
  }

  require(request: IncomingMessage, url: URL): Identity {
    const identity = this.identify(request, url);
    if (identity) return identity;
    const cause =
      request.headers.authorization || this.arrivals.of(request)
        ? "The token is unknown, expired or revoked."
        : "No credential was given.";
    const hint =
      'Send "Authorization: Bearer TOKEN" with a token from the Connect page, or run `porthole open`.';
    throw new PortholeError("unauthenticated", cause, {
      hint,
      forPeople: "This needs a sign-in, or a link that has not expired.",
    });
  }

  /** `GET /login?code=` or `?token=`, with an optional `next`. */
  async followLink(
    request: IncomingMessage,
    url: URL,
    response: ServerResponse,
    findShareElsewhere: (token: string) => Promise<string | undefined>,
  ): Promise<void> {
    const { code, token, next = "" } = Object.fromEntries(url.searchParams);
    if (code === undefined && token === undefined) return redirect(response, HOME_PAGE);
    const isUnknown = token && !this.access.credentials.identify(token, "bearer");
    const foreignShare = isUnknown && (await findShareElsewhere(token));
    if (foreignShare) {
      this.browsers.admit(request, response, { key: token });
      return redirectToShare(url, response, foreignShare, token);
    }

    const page = LOCAL_PATH.test(next) ? next : HOME_PAGE;
    const entered = await this.#redeem(code ?? token ?? "", request, response);
    if (entered?.share) return redirectToShare(url, response, entered.share, entered.key);
    if (entered) return redirectWithKey(response, page, entered.key);
    // A person who opens their own used link again is where they wanted to be. A dead token is worth a word.
    if (code !== undefined && this.browsers.cookieOf(request)) return redirect(response, page);
    const refusal = this.#refuse(request, "link", "");
    if (refusal.code === "rate_limited") throw refusal;
    // The links that are handed out with a token are share links, whose guests have no account to sign in to.
    if (token === undefined) redirect(response, "/signin?error=link");
    else redirectToEndedShare(response);
  }

  /** `POST /login`, with `{token}` or `{name, password}`. */
  async submit(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await readJson(request, MAX_BODY_BYTES);
    if (body && typeof body === "object" && "token" in body) {
      const entered = await this.#redeem(validate(withToken, body, "sign-in").token, request, response);
      if (!entered)
        throw this.#refuse(request, "token", "That token is unknown or revoked. Check that it is whole.");
    } else {
      await this.#checkPassword(validate(withPassword, body, "sign-in"), request, response);
    }
    response.writeHead(204).end();
  }

  /** `POST /join`. With `{code}` it says whose invite that is, and with a `password` too it uses the invite up. */
  async join(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { code, password } = validate(joining, await readJson(request, MAX_BODY_BYTES), "invite");
    const invite = this.access.credentials.identify(code, "invite");
    if (!invite)
      throw this.#refuse(
        request,
        "invite",
        "This invite has been used, or has expired. Ask an admin for another.",
      );
    const { user_id, name, role } = invite.caller;
    if (password !== undefined) {
      await this.access.users.setPassword(user_id, password, invite.row.id);
      await this.#startSession(passwordSession(user_id), "invite", request, response);
    }
    sendJson(response, 200, { name, role });
  }

  /** `POST /logout` */
  async signOut(request: IncomingMessage, url: URL, response: ServerResponse): Promise<void> {
    const identity = this.browsers.identify(request, url);
    if (identity?.row.type === "cookie") {
      await this.access.credentials.revoke(identity.row.id);
      this.dispatcher.report({
        action: "sign_out",
        door: "http",
        caller: identity.caller,
        outcome: "ok",
        details: {},
      });
      await this.dispatcher.sync();
    }
    this.browsers.clearCookie(request, response);
    response.writeHead(204).end();
  }

  /** `POST /ticket`, with the `{path}` of a download. The key is judged when the ticket is used. */
  async issueTicket(request: IncomingMessage, url: URL, response: ServerResponse): Promise<void> {
    const key = this.browsers.keyOf(request, url);
    if (!key) throw new PortholeError("unauthenticated", "A ticket is for a browser that is signed in.");
    const { path } = validate(ticketRequest, await readJson(request, MAX_BODY_BYTES), "ticket");
    sendJson(response, 200, { path: this.browsers.tickets.issue(key, new URL(path, url)) });
  }

  /** Tokens and codes cannot be guessed, so a right one always works, whatever has failed before. */
  async #redeem(
    secret: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<{ key: string; share?: string } | undefined> {
    const { credentials, loginCodes } = this.access;
    const linked = credentials.find(loginCodes.redeem(secret) ?? "");
    const source = linked ?? credentials.identify(secret, "bearer");
    if (!source) return undefined;

    const { id, type, label, userId, parentId, expiresAt } = source.row;
    if (type === "share") {
      // The key is the link itself, so that its visitors store nothing on the server.
      this.browsers.admit(request, response, { key: secret });
      this.#reportSignIn(source, "share link", request);
      return { key: secret, share: id };
    }
    const draft = { kind: source.caller.kind, label, userId, parentId: parentId ?? id, expiresAt };
    return { key: await this.#startSession(draft, linked ? "link" : "token", request, response) };
  }

  async #checkPassword(
    { name, password }: z.infer<typeof withPassword>,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    // Counted before the check, so that attempts made all at once count too.
    const limits = [
      { limit: this.#failuresByAddress, key: addressOf(request) },
      { limit: this.#failuresByName, key: foldedName(name) },
    ];
    const spent = limits.find(({ limit, key }) => limit.use(key) > 0);
    const user = spent ? undefined : await this.access.users.withPassword(name, password);
    if (!user) {
      const error = spent
        ? tooMany(spent.limit.secondsLeft(spent.key))
        : new PortholeError("unauthenticated", "The name or the password is wrong.");
      // People type passwords into the name field, so only a real user's name is recorded.
      const known = await this.access.users.named(name);
      throw this.#reported(error, request, { method: "password", name: known?.name });
    }
    for (const { limit, key } of limits) limit.refund(key);
    await this.#startSession(passwordSession(user.id), "password", request, response);
  }

  /** Returns the session's key. */
  async #startSession(
    draft: Omit<CredentialDraft, "type">,
    method: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<string> {
    // A browser keeps the cookie that it has, so that signing in again does not sign its open tabs out.
    const cookie = this.browsers.cookieOf(request) ?? newCookie();
    const { id, secret: key } = await this.access.credentials.create({ ...draft, type: "cookie" }, cookie);
    this.browsers.admit(request, response, { key, cookie });
    this.#reportSignIn(this.access.credentials.find(id), method, request);
    await this.dispatcher.sync();
    return key;
  }

  #reportSignIn(identity: Identity | undefined, method: string, request: IncomingMessage): void {
    const details = { method, address: addressOf(request) };
    this.dispatcher.report({
      action: "sign_in",
      door: "http",
      caller: identity?.caller,
      outcome: "ok",
      details,
    });
  }

  #refuse(request: IncomingMessage, method: string, message: string): PortholeError {
    const address = addressOf(request);
    const isOver = this.#failuresByAddress.use(address) > 0;
    const error = isOver
      ? tooMany(this.#failuresByAddress.secondsLeft(address))
      : new PortholeError("unauthenticated", message);
    return this.#reported(error, request, { method });
  }

  #reported(error: PortholeError, request: IncomingMessage, details: object): PortholeError {
    this.dispatcher.reportRefusal(error, {
      action: "sign_in",
      door: "http",
      details: { ...details, address: addressOf(request) },
    });
    return error;
  }
}

function passwordSession(userId: string): Omit<CredentialDraft, "type"> {
  return { kind: "person", label: "password", userId, expiresAt: new Date(Date.now() + PASSWORD_SESSION_MS) };
}

function tooMany(seconds: number): PortholeError {
  return new PortholeError("rate_limited", `Too many sign-ins have failed. Try again in ${seconds} s.`);
}
