/** A number for each service, from which a format makes its port. */
export type Slots = Record<string, number>;

/** A service keeps the slot that it has. A new one gets its place in the file or, if that is taken, the first free slot. */
export function assignSlots(names: string[], held: Slots): Slots {
  const slots = new Map(Object.entries(held).filter(([name]) => names.includes(name)));
  const taken = new Set(slots.values());
  for (const [place, name] of names.entries()) {
    if (slots.has(name)) continue;
    let slot = taken.has(place) ? 0 : place;
    while (taken.has(slot)) slot += 1;
    slots.set(name, slot);
    taken.add(slot);
  }
  return Object.fromEntries(slots);
}
