import type { Caller } from "../../../kernel/caller";
import { PortholeError } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import type { KeyboardFrame, PresenceFrame } from "./frames";

// A crowd that arrives together is announced once.
const ANNOUNCE_DELAY_MS = 30;

/** One person or agent, however many tabs they have. All guests are one member. */
interface Member {
  id: string;
  caller: Caller;
  asking: boolean;
  /** Until they ask again, or the keyboard changes hands. */
  declined?: true;
  seats: Set<Seat>;
}

export interface Seat {
  /** Absent for a client that has not asked to be told. */
  tell?: (frame: PresenceFrame) => void;
}

export interface Presence {
  /** Throws unless this member has the keyboard, which it takes if nobody does. */
  useKeyboard(): void;
  act(frame: KeyboardFrame): void;
  leave(): void;
}

/** Who is watching one run, and who has its keyboard. */
class Room {
  readonly members = new Map<string, Member>();
  holder?: Member;
  #isAnnouncing = false;

  give(member: Member | undefined): void {
    this.holder = member;
    if (member) member.asking = false;
    for (const other of this.members.values()) other.declined = undefined;
    this.announce();
  }

  decline(member: Member): void {
    member.asking = false;
    member.declined = true;
    this.announce();
  }

  /** The keyboard goes to someone who has asked for it, if anyone has. */
  release(): void {
    this.give([...this.members.values()].find(({ asking }) => asking));
  }

  announce(): void {
    if (this.#isAnnouncing) return;
    this.#isAnnouncing = true;
    setTimeout(() => {
      this.#isAnnouncing = false;
      const members = [...this.members.values()];
      const watchers = members.map(({ id, caller: { name, kind }, asking, seats }) => ({
        id,
        name,
        kind,
        asking,
        count: seats.size,
      }));
      for (const member of members) {
        // Who else works here is outside a share link's scope.
        const frame: PresenceFrame = member.caller.scope
          ? { type: "presence", you: member.id, watchers: [] }
          : {
              type: "presence",
              you: member.id,
              watchers,
              keyboard: this.holder?.id,
              declined: member.declined,
            };
        for (const seat of member.seats) seat.tell?.(frame);
      }
    }, ANNOUNCE_DELAY_MS);
  }
}

export class Rooms {
  readonly #rooms = new Map<string, Room>();

  enter(runId: string, caller: Caller, seat: Seat): Presence {
    const room = this.#rooms.get(runId) ?? new Room();
    const key = `${caller.kind} ${caller.kind === "agent" ? caller.credential_id : caller.user_id}`;
    const member: Member = room.members.get(key) ?? { id: newId(), caller, asking: false, seats: new Set() };
    this.#rooms.set(runId, room);
    room.members.set(key, member);
    member.seats.add(seat);
    room.announce();

    return {
      useKeyboard() {
        if (!room.holder && member.seats.size > 0) room.give(member);
        if (!room.holder || room.holder === member) return;
        throw new PortholeError(
          "conflict",
          `${room.holder.caller.name} has the keyboard. Ask for it, or take it.`,
        );
      },
      act: (frame) => (member.seats.size > 0 ? act(room, member, frame) : undefined),
      leave: () => {
        member.seats.delete(seat);
        if (member.seats.size === 0) room.members.delete(key);
        if (member.seats.size === 0 && room.holder === member) room.release();
        if (room.members.size === 0) this.#rooms.delete(runId);
        room.announce();
      },
    };
  }
}

function act(room: Room, member: Member, { action, to }: KeyboardFrame): void {
  const holds = room.holder === member;
  if (action === "take" || (action === "ask" && !room.holder)) return room.give(member);
  if (action === "release" && holds) return room.release();
  if (action === "give" || action === "decline") {
    const asker = [...room.members.values()].find(({ id, asking }) => id === to && asking);
    if (!holds || !asker) {
      throw new PortholeError(
        "conflict",
        "Only the keyboard's holder can answer, and only someone who asks.",
      );
    }
    return action === "give" ? room.give(asker) : room.decline(asker);
  }
  member.asking = action === "ask" && !holds;
  member.declined = undefined;
  room.announce();
}
