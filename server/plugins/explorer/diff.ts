import { createHash } from "node:crypto";
import { z } from "zod";
import type { IdeIndex, IndexedPlugin } from "./ide-index";
import { declaredMembersOf, membersOf, type Scope } from "./members";
import { type Fields, type Member, pairMembers, signatureOf } from "./pairing";
import type { IdeInfo, PointInfo } from "./schemas";

const entry = z.object({
  id: z.string().describe("A plugin's id, or a point's name."),
  name: z.string(),
  version: z.string().optional(),
});
const fieldChange = z.object({ field: z.string(), from: z.string().optional(), to: z.string().optional() });
const memberChange = z.object({
  change: z.enum(["added", "removed", "changed"]),
  name: z.string().describe("Its id, or else its class or its first attribute."),
  extension_point_name: z.string().optional(),
  effective_class: z.string().optional(),
  changes: z.array(fieldChange).optional(),
});
const change = fieldChange.extend({
  members: z.array(memberChange).optional().describe("For a list, the first members_limit that differ."),
  members_total: z.int().optional(),
});

export const difference = z.object({
  added: z.array(entry).describe("Only in the other IDE."),
  removed: z.array(entry).describe("Only in the first."),
  changed: z.array(entry.extend({ changes: z.array(change) })),
});

export type Difference = z.infer<typeof difference>;
export type Change = z.infer<typeof change>;
export type MemberChange = z.infer<typeof memberChange>;
type Entry = z.infer<typeof entry>;

interface Side {
  index: IdeIndex;
  info: Pick<IdeInfo, "kind" | "counts">;
}

interface Comparison extends Scope {
  /** One runs and the other is on disk, so what only one of them knows is no difference. */
  isMixed: boolean;
}

export interface IdeDifference {
  plugins: Difference;
  extension_points: Difference;
}

const known = new WeakMap<IdeIndex, WeakMap<IdeIndex, IdeDifference>>();

export function diffIdes(from: Side, to: Side): IdeDifference {
  const fromHere = known.get(from.index) ?? new WeakMap<IdeIndex, IdeDifference>();
  const result = fromHere.get(to.index) ?? compare(from, to);
  known.set(from.index, fromHere.set(to.index, result));
  return result;
}

function compare(from: Side, to: Side): IdeDifference {
  const comparison = comparisonOf(from, to);
  const pointsOf = ({ index }: Side) => [...index.pointsByName].filter(([name]) => comparison.covers(name));
  return {
    plugins: diff(
      from.index.plugins,
      to.index.plugins,
      ({ info: { id, name, version } }) => ({ id, name, version }),
      (before, after) => pluginChanges(before, after, comparison),
    ),
    extension_points: diff(
      pointsOf(from),
      pointsOf(to),
      ([name]) => ({ id: name, name }),
      ([, before], [, after]) => fieldChanges(pointFields(before), pointFields(after), comparison.isMixed),
    ),
  };
}

function comparisonOf(from: Side, to: Side): Comparison {
  const running = [from, to].filter(
    ({ info }) => info.counts === "loaded" && from.info.kind === to.info.kind,
  );
  const shownAreas = running.map(
    ({ index }) => new Set(["application", ...index.points.map(({ area }) => area)]),
  );
  return {
    isPartial: running.length > 0,
    isMixed: running.length === 1,
    covers(name) {
      const [point] = from.index.pointsByName.get(name) ?? to.index.pointsByName.get(name) ?? [];
      return !point || shownAreas.every((areas) => areas.has(point.area));
    },
  };
}

function diff<Item>(
  from: Item[],
  to: Item[],
  entryOf: (item: Item) => Entry,
  changesOf: (before: Item, after: Item) => Change[],
): Difference {
  const unmatched = new Map(from.map((item) => [entryOf(item).id, item]));
  const result: Difference = { added: [], removed: [], changed: [] };
  for (const item of to) {
    const itsEntry = entryOf(item);
    const before = unmatched.get(itsEntry.id);
    unmatched.delete(itsEntry.id);
    const changes = before ? changesOf(before, item) : [];
    if (!before) result.added.push(itsEntry);
    if (changes.length > 0) result.changed.push({ ...itsEntry, changes });
  }
  result.removed = [...unmatched.values()].map(entryOf);
  return result;
}

function fieldChanges(before: Fields, after: Fields, onlyShared = false): Change[] {
  const [from, to] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...from.keys(), ...to.keys()])]
    .map((field) => ({ field, from: from.get(field), to: to.get(field) }))
    .filter((values) => values.from !== values.to && !(onlyShared && (!values.from || !values.to)));
}

function pluginChanges(before: IndexedPlugin, after: IndexedPlugin, comparison: Comparison): Change[] {
  const { isMixed, isPartial } = comparison;
  const listsOf = (plugin: IndexedPlugin) => ({
    ...membersOf(plugin, comparison),
    ...(isMixed ? {} : declaredMembersOf(plugin)),
  });
  const listsAfter = listsOf(after);
  // A VS Code window has no rows for a disabled extension, and nobody expects any if it is disabled on disk too.
  const both = [before.info, after.info];
  const isOff = both.some(({ activation }) => activation) && both.every(({ is_enabled }) => !is_enabled);
  const lists = Object.entries(isOff ? {} : listsOf(before)).flatMap(([field, from]) => {
    const to = listsAfter[field];
    // A running IDE leaves out what it could not read, and a descriptor that is broken has nothing.
    return isPartial && !(from && to) ? [] : listChange(field, from ?? [], to ?? [], isPartial);
  });
  return [...fieldChanges(pluginFields(before, isMixed), pluginFields(after, isMixed), isMixed), ...lists];
}

function pluginFields({ info }: IndexedPlugin, isMixed: boolean): Fields {
  const { version, name, vendor, since_build, until_build } = info;
  const state = { version, is_enabled: String(info.is_enabled), has_failed: String(info.state === "failed") };
  if (isMixed) return state;
  const dependencies = info.dependencies
    .map(({ plugin_id, optional }) => (optional ? `${plugin_id} (optional)` : plugin_id))
    .toSorted()
    .join(", ");
  return { ...state, name, vendor, since_build, until_build, dependencies };
}

function listChange(field: string, from: Member[], to: Member[], isPartial: boolean): Change[] {
  const { pairs, removed, added } = pairMembers(from, to, { isPartial });
  const row = (kind: MemberChange["change"], { name, point, className }: Member): MemberChange => ({
    change: kind,
    name,
    extension_point_name: point,
    effective_class: point && className,
  });
  // A running IDE keeps only some attributes of a service or a startup activity, so they say nothing here.
  const changed = (isPartial ? [] : pairs)
    .map(([before, after]) => ({
      ...row("changed", after),
      changes: fieldChanges(before.fields, after.fields),
    }))
    .filter(({ changes }) => changes.length > 0);
  const members = [
    ...removed.map((member) => row("removed", member)),
    ...added.map((member) => row("added", member)),
    ...changed,
  ];
  if (members.length === 0) return [];
  return [{ field, from: fingerprint(from), to: fingerprint(to), members, members_total: members.length }];
}

/** The count, with a digest that tells two sets of the same size apart. */
function fingerprint(members: Member[]): string {
  const digest = createHash("sha256").update(members.map(signatureOf).toSorted().join("\n")).digest("hex");
  return members.length === 0 ? "0" : `${members.length} (${digest.slice(0, 6)})`;
}

/** A point's own declaration. Who extends it shows as changes to those plugins. */
function pointFields(declarations: PointInfo[]): Fields {
  const joined = (values: string[]): string | undefined =>
    [...new Set(values)].toSorted().join(", ") || undefined;
  const fields = ["kind", "interface_or_bean_class", "area", "is_dynamic", "declared_by_plugin_id"] as const;
  const types = declarations.flatMap((point) => point.implements ?? []);
  return {
    ...Object.fromEntries(
      fields.map((field) => [field, joined(declarations.map((point) => String(point[field] ?? "")))]),
    ),
    implements: joined(types.map(({ property, type }) => `${property}: ${type}`)),
  };
}
