import pLimit from "p-limit";
import type { Role } from "../kernel/caller";
import { PortholeError } from "../kernel/errors";
import { newId } from "../kernel/ids";
import type { CredentialRow, Database, UserRow } from "../store/database";
import type { CredentialDraft, Credentials } from "./credentials";
import { hashPassword, isPassword } from "./passwords";

const INVITE_LIFETIME_MS = 7 * 24 * 3600 * 1000;

export const foldedName = (name: string): string => name.trim().normalize("NFKC").toLowerCase();

/** The people who may use this box. The owner is always there and always an admin, so there is always one. */
export class Users {
  onChange = (_id: string): void => {};
  /** Names are checked and then written, so changes take turns. */
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly credentials: Credentials,
  ) {}

  list(): Promise<UserRow[]> {
    return this.database.user.findMany({ orderBy: { createdAt: "asc" } });
  }

  async get(id: string): Promise<UserRow> {
    const user = await this.database.user.findUnique({ where: { id } });
    if (user) return user;
    throw new PortholeError("not_found", `There is no user with the id ${JSON.stringify(id)}.`, {
      hint: "See user_list.",
      forPeople: "There is no such person. They may have been removed.",
    });
  }

  /** A user whose account is kept here, and not by another server. */
  async getLocal(id: string): Promise<UserRow> {
    const user = await this.get(id);
    const keeper = this.credentials.keeperOf(user);
    if (!keeper) return user;
    throw new PortholeError(
      "conflict",
      `${user.name} is a user of the ${keeper.name}. Make this change there.`,
    );
  }

  /** `invite` is the secret of the link with which they join. */
  create(name: string, role: Role): Promise<UserRow & { invite: string }> {
    return this.#change(async () => {
      await this.#requireFree(name);
      return this.credentials.change(undefined, async (database, make) => {
        const user = await database.user.create({ data: { id: newId(), name, role } });
        return { ...user, invite: (await make(inviteFor(user.id))).secret };
      });
    });
  }

  update(id: string, changes: { name?: string; role?: Role }): Promise<UserRow> {
    return this.#change(async () => {
      const { name, role } = changes;
      if ((await this.getLocal(id)).isOwner && role !== undefined && role !== "admin") throw lastAdmin();
      if (name !== undefined) await this.#requireFree(name, id);
      const user = await this.credentials.change(linksLostBy(id, role), (database) =>
        database.user.update({ where: { id }, data: { name, role } }),
      );
      // Later, so that a person who changes their own account still gets the answer.
      setImmediate(() => this.credentials.renew(user));
      return user;
    });
  }

  /** Keeps a copy of another server's user, to own the chats, views and links that they make here. */
  mirror(copy: Partial<UserRow> & { id: string; name: string; role: Role }): Promise<UserRow> {
    return this.#change(async () => {
      const where = { id: copy.id };
      const user = await this.credentials.change(linksLostBy(copy.id, copy.role), (database) =>
        database.user.upsert({ where, create: copy, update: copy }),
      );
      this.credentials.renew(user);
      return user;
    });
  }

  remove(id: string): Promise<UserRow> {
    return this.#change(async () => {
      if ((await this.get(id)).isOwner) throw lastAdmin();
      return this.credentials.change(
        (row) => row.userId === id,
        (database) => database.user.delete({ where: { id } }),
      );
    });
  }

  /** The secret of a link that sets the user's password, once. An earlier link stops working. */
  async invite({ id }: UserRow): Promise<string> {
    const { secret } = await this.credentials.change(
      (row) => row.userId === id && row.type === "invite",
      (_database, make) => make(inviteFor(id)),
    );
    this.onChange(id);
    return secret;
  }

  /** Signs the user's other browsers out. `by` is the credential that asks. An invite is used up by this. */
  async setPassword(id: string, password: string, by: string): Promise<void> {
    const passwordHash = await hashPassword(password);
    const isEnded = (row: CredentialRow): boolean =>
      row.id === by ? row.type === "invite" : row.userId === id && row.type === "cookie";
    await this.#change(() => {
      if (!this.credentials.find(by))
        throw new PortholeError(
          "unauthenticated",
          "The invite or the sign-in has just been used up or ended.",
        );
      return this.credentials.change(isEnded, (database) =>
        database.user.update({ where: { id }, data: { passwordHash } }),
      );
    });
  }

  async withPassword(name: string, password: string): Promise<UserRow | undefined> {
    const user = await this.named(name);
    return (await isPassword(password, user?.passwordHash)) ? user : undefined;
  }

  async named(name: string): Promise<UserRow | undefined> {
    return (await this.list()).find(
      (user) => !this.credentials.keeperOf(user) && foldedName(user.name) === foldedName(name),
    );
  }

  async #requireFree(name: string, forId?: string): Promise<void> {
    const holder = await this.named(name);
    if (holder && holder.id !== forId)
      throw new PortholeError("conflict", `There is already a user named ${holder.name}.`);
  }

  async #change<User extends UserRow>(change: () => Promise<User>): Promise<User> {
    const user = await this.#inTurn(change);
    this.onChange(user.id);
    return user;
  }
}

function inviteFor(userId: string): CredentialDraft {
  const expiresAt = new Date(Date.now() + INVITE_LIFETIME_MS);
  return { type: "invite", kind: "person", label: "invite", userId, expiresAt };
}

/** A viewer cannot make share links, and so keeps none. */
function linksLostBy(userId: string, role: Role | undefined): (row: CredentialRow) => boolean {
  return (row) => role === "viewer" && row.userId === userId && row.type === "share";
}

function lastAdmin(): PortholeError {
  return new PortholeError(
    "conflict",
    "The owner is always an admin, so that the box never loses its last one.",
  );
}
