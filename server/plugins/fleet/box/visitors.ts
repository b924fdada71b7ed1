import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { cappedAt } from "../../../access/can";
import type { Identity } from "../../../access/credentials";
import type { Caller, Role } from "../../../kernel/caller";
import { PortholeError } from "../../../kernel/errors";
import type { UserRow } from "../../../store/database";
import type { Services } from "../../services";
import { type HubUser, MAX_CREDENTIALS, type Opening, type Roster } from "../protocol";

/** The hub's users, as this box knows them: copied at their first call, and never above the box's cap. */
export class Visitors {
  readonly #copies = new Map<string, UserRow>();
  /** The id that each credential has on the hub, by its id here. One that is taken out is ended. */
  readonly #credentials = new LRUCache<string, string>({
    max: MAX_CREDENTIALS,
    disposeAfter: (_idOnHub, id) => this.services.credentials.endWhere((row) => row.id === id),
  });
  /** A change must be seen by the calls that came after it. */
  readonly #inTurn = pLimit(1);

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
  settled(): Promise<void> {
    return this.#inTurn(() => {});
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
      const credential = { ...as.credential, id: idHere(as.credential.id) };
      const identity = credentials.vouchedFor(credential, await this.#copy(as.hub_id, as.user));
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
    return this.#inTurn(() => {
      for (const idOnHub of credentialIds) this.#credentials.delete(idHere(idOnHub));
    });
  }

  #endAllOf(userId: string): void {
    const theirs = [...this.#credentials.keys()].filter(
      (id) => this.services.credentials.find(id)?.row.userId === userId,
    );
    for (const id of theirs) this.#credentials.delete(id);
  }

  async #copy(hubId: string, { id, name, role: fullRole }: HubUser): Promise<UserRow> {
    const role = cappedAt(this.maxRole, fullRole);
    const known = this.#copies.get(id);
    if (known?.name === name && known.role === role && known.hubId === hubId) return known;
    const { users } = this.services;
    if (!known && (await users.list()).some((own) => own.id === id && own.hubId === null)) {
      const cause = "The hub's user has the id of one of this box's own, as when a home directory is copied.";
      throw new PortholeError("conflict", `${cause} Start the box with a home of its own.`);
    }
    const user = await users.mirror({ id, name, role, hubId });
    this.#copies.set(id, user);
    return user;
  }
}

/** Runs keep it, so its form cannot change. */
function idHere(idOnHub: string): string {
  return `hub:${idOnHub}`;
}
