import { createHash, randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { AccountKeeper, Caller, Resource, Role } from "../kernel/caller";
import { newId } from "../kernel/ids";
import type { BelievedTime } from "../store/believed-time";
import type { CredentialRow, Database, Prisma, UserRow } from "../store/database";
import type { Home } from "../store/home";
import { WriteQueue } from "../store/write-queue";
import { asAgent } from "./can";

const EXPIRY_CHECK_MS = 250;
const EXPIRY_RECHECK_MS = 3600 * 1000;

/** A secret works only where it is meant to be carried. */
const CARRIERS = {
  bearer: ["owner", "token", "share", "chat"],
  session: ["cookie", "page"],
  link: ["share"],
  invite: ["invite"],
} as const;

export type Carrier = keyof typeof CARRIERS;
export type CredentialType = (typeof CARRIERS)[Carrier][number];

export interface Identity {
  caller: Caller;
  row: CredentialRow;
  /** Aborts when the credential ends or its rights change. */
  revoked: AbortSignal;
}

export interface CredentialDraft extends Partial<
  Pick<CredentialRow, "id" | "parentId" | "expiresAt" | "grant">
> {
  type: CredentialType;
  kind: Caller["kind"];
  label: string;
  userId: string;
}

export type KeeperOf = (user: UserRow) => AccountKeeper | undefined;
type Matcher = (row: CredentialRow) => boolean;
type Make = (draft: CredentialDraft, cookie?: string) => Promise<{ id: string; secret: string }>;

interface Known extends Identity {
  user: UserRow;
  revocation: AbortController;
}

/** Tokens, cookies, share links and invites. All are held in memory by hash, so a check costs no query. */
export class Credentials {
  /** The credential in the home's owner.token. */
  ownerTokenId = "";
  /** Called for each credential that is made or has ended. */
  onChange = (_row: CredentialRow): void => {};
  readonly #byHash = new Map<string, Known>();
  readonly #byId = new Map<string, Known>();
  /** The hashes of those that have ended and whose rows are still there. */
  readonly #undeleted: string[] = [];
  readonly #writes = new WriteQueue(() => this.#deleteEnded());
  #nextExpiry = Infinity;
  // Watching the clock, unlike one long timer, also notices a box that has slept.
  readonly #expiryCheck = setInterval(() => this.#endExpired(), EXPIRY_CHECK_MS).unref();

  private constructor(
    private readonly database: Database,
    private readonly believedTime: BelievedTime,
    readonly keeperOf: KeeperOf,
    /** Unique to this home. */
    readonly ownerId: string,
  ) {}

  static async open(
    database: Database,
    home: Home,
    believedTime: BelievedTime,
    keeperOf: KeeperOf,
  ): Promise<Credentials> {
    const owner =
      (await database.user.findFirst({ where: { isOwner: true } })) ??
      (await database.user.create({ data: { id: newId(), name: "owner", role: "admin", isOwner: true } }));
    const credentials = new Credentials(database, believedTime, keeperOf, owner.id);
    for (const { user, ...row } of await database.credential.findMany({ include: { user: true } })) {
      credentials.#remember(row, user);
    }
    credentials.ownerTokenId = await credentials.#ensureOwnerToken(home);
    return credentials;
  }

  /** Cookies ignore ports, so two servers on one host need two names. */
  get cookieName(): string {
    return `porthole_${this.ownerId.slice(0, 8)}`;
  }

  close(): void {
    clearInterval(this.#expiryCheck);
  }

  identify(secret: string, carrier: Carrier): Identity | undefined {
    const known = this.#byHash.get(hashOf(secret));
    const fits = CARRIERS[carrier].some((type) => type === known?.row.type);
    return known && fits && !hasExpired(known.row) ? known : undefined;
  }

  identifySession(cookie: string | undefined, key: string): Identity | undefined {
    return cookie === undefined ? undefined : this.identify(sessionSecret(cookie, key), "session");
  }

  /** Another server passes on only the hash of what a stranger shows it, since that may be some other secret. */
  identifyShare(hash: string): Identity | undefined {
    const known = this.#byHash.get(hash);
    return known?.row.type === "share" && !hasExpired(known.row) ? known : undefined;
  }

  /** A credential that another server vouches for. It has no secret here, and is never stored. */
  vouchedFor(credential: Pick<CredentialRow, "id" | "kind" | "label">, user: UserRow): Identity {
    const { id } = credential;
    const known = this.#byId.get(id);
    if (known?.user.id === user.id && known.row.kind === credential.kind) return known;
    const unused = { parentId: null, expiresAt: null, grant: null, createdAt: new Date() };
    return this.#remember({ ...credential, ...unused, hash: id, type: "vouched", userId: user.id }, user);
  }

  find(id: string): Identity | undefined {
    const known = this.#byId.get(id);
    return known && !hasExpired(known.row) ? known : undefined;
  }

  /** Newest first. */
  list(type: CredentialType): (Identity & { user: UserRow })[] {
    const ofType = [...this.#byId.values()].filter(({ row }) => row.type === type && !hasExpired(row));
    return ofType.toSorted((a, b) => b.row.createdAt.getTime() - a.row.createdAt.getTime());
  }

  /** With `cookie`, the secret is a session's key, and works only beside that cookie. */
  create(draft: CredentialDraft, cookie?: string): ReturnType<Make> {
    return this.change(undefined, (_database, make) => make(draft, cookie));
  }

  /** Ends a credential, and the sessions that were made from it. If that cannot be stored, they stay as they are. */
  revoke(id: string): Promise<void> {
    return this.change(
      (row) => row.id === id || row.parentId === id,
      async () => {},
    );
  }

  /** Revokes those that match, and does `work`, which may make new ones. All of it is stored, or none happens. */
  async change<Result>(
    ending: Matcher | undefined,
    work: (database: Prisma.TransactionClient, make: Make) => Promise<Result>,
  ): Promise<Result> {
    const made: (CredentialRow & { user: UserRow })[] = [];
    let ended: Known[] = [];
    const result = await this.database.$transaction(async (database) => {
      ended = ending ? this.#matching(ending) : [];
      if (ended.length > 0)
        await database.credential.deleteMany({ where: { id: { in: ended.map(({ row }) => row.id) } } });
      return work(database, async (draft, cookie) => {
        const secret = `ph_${randomBytes(32).toString("base64url")}`;
        const data = { id: newId(), hash: hashOf(cookie ? sessionSecret(cookie, secret) : secret), ...draft };
        // A chat's token has the same id each time, and the last one's row may be waiting to be deleted.
        if (draft.id) await database.credential.deleteMany({ where: { id: draft.id } });
        made.push(await database.credential.create({ data, include: { user: true } }));
        return { id: data.id, secret };
      });
    });
    for (const { row } of ended) this.#forget(row);
    // Once more, for any that was being made meanwhile.
    if (ending) this.endWhere(ending);
    for (const { user, ...row } of made) this.onChange(this.#remember(row, user).row);
    return result;
  }

  /** For an end that nobody asked for and that cannot be refused. They and their sessions stop at once, and the rows follow. */
  endWhere(matches: Matcher): void {
    const ids = new Set(this.#matching(matches).map(({ row }) => row.id));
    const ended = this.#matching(({ id, parentId }) => ids.has(id) || ids.has(parentId ?? "")).map(
      ({ row }) => row,
    );
    for (const row of ended) this.#forget(row);
    if (this.#undeleted.push(...ended.map(({ hash }) => hash)) > 0) void this.#writes.flush();
  }

  #matching(matches: Matcher): Known[] {
    return [...this.#byId.values()].filter(({ row }) => matches(row));
  }

  #forget(row: CredentialRow): void {
    const known = this.#byId.get(row.id);
    this.#byHash.delete(row.hash);
    this.#byId.delete(row.id);
    known?.revocation.abort();
    this.onChange(row);
  }

  async #deleteEnded(): Promise<void> {
    const hashes = this.#undeleted.splice(0);
    try {
      await this.database.credential.deleteMany({ where: { hash: { in: hashes } } });
    } catch {
      // A row that stayed would work again after a restart.
      this.#undeleted.push(...hashes);
      this.#writes.flushLater();
    }
  }

  /** Gives a user's credentials the user's new name or role. Their open connections must start afresh. */
  renew(user: UserRow): void {
    for (const { row } of [...this.#byId.values()].filter((known) => known.user.id === user.id))
      this.#remember(row, user);
  }

  /** Sets what a share link reaches. Open connections follow it, or with `reconnect` are closed. */
  setScope(id: string, resources: Resource[], { reconnect = false } = {}): void {
    const known = this.#byId.get(id);
    if (known && reconnect) this.#remember(known.row, known.user);
    const scope = this.#byId.get(id)?.caller.scope as Resource[] | undefined;
    scope?.splice(0, scope.length, ...resources);
  }

  /** Whoever can read the home can always get in: a missing or unknown token is replaced, and the old one ends. */
  async #ensureOwnerToken(home: Home): Promise<string> {
    const current = this.#byHash.get(hashOf(home.ownerToken() ?? ""))?.row;
    if (current?.type === "owner") return current.id;
    for (const { row } of this.list("owner")) await this.revoke(row.id);
    const { id, secret } = await this.create({
      type: "owner",
      kind: "person",
      label: "owner",
      userId: this.ownerId,
    });
    home.write("owner.token", `${secret}\n`);
    return id;
  }

  /** One that has expired only by a clock that has leapt is refused, but kept for when the clock is right again. */
  #endExpired(): void {
    if (Date.now() < this.#nextExpiry) return;
    const now = this.believedTime.now();
    this.endWhere((row) => expiryOf(row) <= now);
    for (const { row, user } of this.#matching(hasExpired)) this.#remember(row, user);
    this.#nextExpiry = this.#matching((row) => !hasExpired(row)).reduce(
      (next, { row }) => Math.min(next, expiryOf(row)),
      Date.now() + EXPIRY_RECHECK_MS,
    );
  }

  #remember(row: CredentialRow, user: UserRow): Identity {
    const previous = this.#byId.get(row.id);
    const revocation = new AbortController();
    // Each open request and socket listens.
    setMaxListeners(0, revocation.signal);
    const caller = callerOf(row, user, previous?.caller.scope ?? [], this.keeperOf(user));
    const known = { row, user, caller, revocation, revoked: revocation.signal };
    this.#byHash.set(row.hash, known);
    this.#byId.set(row.id, known);
    this.#nextExpiry = Math.min(this.#nextExpiry, expiryOf(row));
    previous?.revocation.abort();
    return known;
  }
}

function callerOf(
  row: CredentialRow,
  user: UserRow,
  scope: readonly Resource[],
  keeper?: AccountKeeper,
): Caller {
  const credential_id = row.id;
  // A link's holder is nobody, and least of all its maker.
  if (row.kind === "share")
    return { user_id: "", name: "Guest", role: "viewer", kind: "share", credential_id, scope };
  const person: Caller = {
    user_id: user.id,
    name: user.name,
    role: user.role as Role,
    kind: "person",
    credential_id,
    ...(keeper && { keeper }),
  };
  return row.kind === "person" ? person : asAgent({ ...person, name: row.label });
}

export const newCookie = (): string => randomBytes(16).toString("hex");
export const isCookie = (text: string): boolean => /^[\da-f]{32}$/.test(text);

const sessionSecret = (cookie: string, key: string): string => `${cookie}:${key}`;
const expiryOf = (row: CredentialRow): number => row.expiresAt?.getTime() ?? Infinity;
const hasExpired = (row: CredentialRow): boolean => expiryOf(row) <= Date.now();

/** Secrets are long and random, so a fast hash is enough. */
export function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}
