import { cappedAt } from "../../../access/can";
import type { Identity } from "../../../access/credentials";
import type { Caller, Role } from "../../../kernel/caller";
import type { UserRow } from "../../../store/database";
import type { Services } from "../../services";
import { type HubUser, MAX_CREDENTIALS, type Opening, type Roster } from "../protocol";

/** The hub's users, as this box knows them: copied at their first call, and never above the box's cap. */
export class Visitors {
  readonly #copies = new Map<string, UserRow>();
  /** The id that each credential has on the hub, by its id here. The one that called last comes last. */
  readonly #credentials = new Map<string, string>();
  /** A change must be seen by the calls that came after it. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly services: Services,
    private readonly maxRole: Role,
  ) {}

  get credentialIds(): string[] {
    return [...this.#credentials.values()];
  }

  isVouchedFor(caller: Caller): boolean {
    return this.#credentials.has(caller.credential_id);
  }

  /** Resolves once all that the hub has said so far is in force. */
  async settled(): Promise<void> {
    await this.#turn;
  }

  /** The cap may have been lowered since the last start. */
  async load(): Promise<void> {
    for (const user of await this.services.users.list()) {
      if (user.hubId === null) continue;
      this.#copies.set(user.id, user);
      await this.#copy(user.hubId, { id: user.id, name: user.name, role: user.role as Role });
    }
  }

  /** For a user whom the box's own admin has removed. */
  async forgetIfRemoved(id: string): Promise<void> {
    if (!(await this.services.users.list()).some((user) => user.id === id)) this.#copies.delete(id);
  }

  async identify(as: Opening["as"]): Promise<Identity | undefined> {
    const { credentials } = this.services;
    if ("share_hash" in as) return credentials.identifyShare(as.share_hash);
    return this.#inTurn(async () => {
      const identity = credentials.vouchedFor(as.credential, await this.#copy(as.hub_id, as.user));
      this.#credentials.delete(identity.row.id);
      if (this.#credentials.size === MAX_CREDENTIALS) this.#end(this.credentialIds.slice(0, 1));
      this.#credentials.set(identity.row.id, as.credential.id);
      return identity;
    });
  }

  /** Another hub's users are left alone, so that a hub which starts on an empty home deletes nothing. */
  follow({ hub_id, users }: Roster): Promise<void> {
    const current = new Map(users.map((user) => [user.id, user]));
    return this.#inTurn(async () => {
      const copies = [...this.#copies.values()].filter(({ hubId }) => hubId === hub_id);
      // First, since the database may refuse the rest.
      for (const { id, role } of copies) {
        const user = current.get(id);
        if (!user || cappedAt(this.maxRole, user.role) !== role) this.#endAllOf(id);
      }
      for (const { id } of copies) {
        const user = current.get(id);
        if (user) await this.#copy(hub_id, user);
        else await this.services.users.remove(id).then(() => this.#copies.delete(id));
      }
    });
  }

  revoke(credentialIds: string[]): Promise<void> {
    return this.#inTurn(async () => this.#end(credentialIds));
  }

  #endAllOf(userId: string): void {
    const theirs = [...this.#credentials].filter(
      ([id]) => this.services.credentials.find(id)?.row.userId === userId,
    );
    this.#end(theirs.map(([, idOnHub]) => idOnHub));
  }

  #end(idsOnHub: string[]): void {
    for (const [id, idOnHub] of this.#credentials)
      if (idsOnHub.includes(idOnHub)) this.#credentials.delete(id);
    this.services.credentials.revokeVouchedFor(idsOnHub);
  }

  async #copy(hubId: string, { id, name, role: fullRole }: HubUser): Promise<UserRow> {
    const role = cappedAt(this.maxRole, fullRole);
    const known = this.#copies.get(id);
    if (known?.name === name && known.role === role && known.hubId === hubId) return known;
    const user = await this.services.users.mirror({ id, name, role, hubId });
    this.#copies.set(id, user);
    return user;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const working = this.#turn.then(work);
    this.#turn = working.catch(() => {});
    return working;
  }
}
