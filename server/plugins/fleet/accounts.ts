import type { AccountKeeper } from "../../kernel/caller";
import type { UserRow } from "../../store/database";

const HUB: AccountKeeper = { name: "hub", advice: "Call this without a host." };

/** A box has only copies of its hub's users. They stay the hub's even when the box starts alone. */
export function keeperOf(user: UserRow): AccountKeeper | undefined {
  return user.hubId === null ? undefined : HUB;
}
