import { append } from "../../../shared/groups";

export type Fields = Record<string, string | undefined>;

/** One of the things that a plugin contributes: an extension, a service, an action. */
export interface Member {
  /** What a reader knows it by. */
  name: string;
  /** For an extension. Only members of the same point are ever paired. */
  point?: string;
  id?: string;
  className?: string;
  fields: Fields;
}

export interface Pairing {
  pairs: [from: Member, to: Member][];
  removed: Member[];
  added: Member[];
}

type Rule = (member: Member) => (string | undefined)[];

export function signatureOf({ point, id, className, fields }: Member): string {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined);
  return JSON.stringify([point, id, className, set.toSorted(([a], [b]) => (a < b ? -1 : 1))]);
}

/**
 * Finds which member of one list is which of the other, from the surest evidence to the weakest. With `isPartial`,
 * one side is a running IDE, which may know no more of a member than its class, or than that it exists.
 */
export function pairMembers(from: Member[], to: Member[], { isPartial }: { isPartial: boolean }): Pairing {
  const pairs: Pairing["pairs"] = [];
  const [removed, added] = [new Set(from), new Set(to)];

  const pairBy = (rule: Rule, accepts: (a: Member, b: Member) => boolean, { onlyUnique = false } = {}) => {
    const candidates = grouped(removed, rule);
    for (const [key, members] of grouped(added, rule)) {
      const rivals = new Set(candidates.get(key));
      if (onlyUnique && (rivals.size > 1 || members.length > 1)) continue;
      for (const member of members) {
        const match =
          added.has(member) && first(rivals, (rival) => removed.has(rival) && accepts(rival, member));
        if (!match) continue;
        pairs.push([match, member]);
        rivals.delete(match);
        removed.delete(match);
        added.delete(member);
      }
    }
  };
  const always = (): boolean => true;
  const idsAgree = (a: Member, b: Member): boolean => !a.id || !b.id || a.id === b.id;
  const nothingConflicts = (a: Member, b: Member): boolean => idsAgree(a, b) && !(a.className && b.className);
  const sameClass = (a: Member, b: Member): boolean => !!a.className && a.className === b.className;

  pairBy((member) => [signatureOf(member)], always);
  pairBy(({ id, className }) => [id && className && `${id} ${className}`], always);
  pairBy(({ id }) => [id], always);
  // A class may be registered many times, as for each language, and then an attribute tells which is which.
  pairBy(
    ({ className, fields }) => Object.entries(fields).map((field) => `${className} ${field.join("=")}`),
    (a, b) => idsAgree(a, b) && sameClass(a, b),
    { onlyUnique: true },
  );
  pairBy(({ className }) => [className], isPartial ? idsAgree : always);
  pairBy(({ fields }) => Object.entries(fields).map((field) => field.join("=")), nothingConflicts, {
    onlyUnique: true,
  });
  if (isPartial) {
    // The two sides may take different attributes for the class.
    const mentions = (a: Member, b: Member): boolean => Object.values(a.fields).includes(b.className ?? "");
    pairBy(
      ({ className, fields }) => [className, ...Object.values(fields)],
      (a, b) => idsAgree(a, b) && (mentions(a, b) || mentions(b, a)),
    );
    // Those with a class choose first, since one without would do for any.
    pairBy(
      () => ["any"],
      (a, b) => !!b.className && nothingConflicts(a, b),
    );
    pairBy(
      () => ["any"],
      (a, b) => !!a.className && nothingConflicts(a, b),
    );
  }
  pairBy(() => ["any"], nothingConflicts, { onlyUnique: !isPartial });
  return { pairs, removed: [...removed], added: [...added] };
}

function grouped(members: Set<Member>, rule: Rule): Map<string, Member[]> {
  const groups = new Map<string, Member[]>();
  for (const member of members) {
    for (const key of new Set(rule(member))) if (key) append(groups, `${member.point} ${key}`, member);
  }
  return groups;
}

function first(members: Set<Member>, test: (member: Member) => boolean): Member | undefined {
  for (const member of members) if (test(member)) return member;
  return undefined;
}
