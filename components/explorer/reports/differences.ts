import { Diff, Minus, Plus } from "lucide-react";
import type { Change, Difference, IdeDifference, MemberChange } from "@/server/plugins/explorer/diff";
import type { Finding, Phrase, ReportSection } from "./report";

const FIELD_NAMES: Record<string, string> = {
  is_enabled: "enabled",
  has_failed: "failed",
  is_dynamic: "dynamic",
  interface_or_bean_class: "class",
  declared_by_plugin_id: "declared by",
};

/** The lists whose members get sections of their own. The others are short, and are named under their plugin. */
const LONG_LISTS: Record<string, string> = {
  extensions: "Extensions",
  services: "Services",
  listeners: "Listeners",
  actions: "Actions",
};

type Side = { id: string; name: string };
export type Sides = [here: Side, there: Side];
type FindingsOf = (change: MemberChange["change"], side: Side) => Finding[];

export function sectionsOf({ plugins, extension_points }: IdeDifference, sides: Sides): ReportSection[] {
  const [here, there] = sides;
  const three = (things: string, findingsOf: FindingsOf): ReportSection[] => [
    {
      title: `${things} only in “${there.name}”`,
      findings: findingsOf("added", there),
      icon: Plus,
      tone: "text-success",
    },
    {
      title: `${things} only in “${here.name}”`,
      findings: findingsOf("removed", here),
      icon: Minus,
      tone: "text-danger",
    },
    {
      title: `${things} that differ`,
      findings: findingsOf("changed", here),
      icon: Diff,
      tone: "text-accent",
    },
  ];
  return [
    ...three("Plugins", entryFindings("plugin", plugins)),
    ...three("Extension points", entryFindings("point", extension_points)),
    ...Object.entries(LONG_LISTS).flatMap(([list, things]) => three(things, memberFindings(list, plugins))),
  ];
}

function entryFindings(kind: "plugin" | "point", difference: Difference): FindingsOf {
  return (change, side) =>
    difference[change].map((entry: Difference["added"][number] & { changes?: Change[] }) => {
      const { id, name, version, changes } = entry;
      const lines = changes?.map(describe) ?? [[id !== name && id, version].filter(Boolean).join(" · ")];
      return {
        subject: { text: name, to: { ide: side.id, [kind]: id } },
        remarks: lines.filter(Boolean).map((text) => [{ text }]),
      };
    });
}

function memberFindings(list: string, plugins: Difference): FindingsOf {
  return (change, { id: ide }) =>
    plugins.changed.flatMap(({ id: plugin, changes }) => {
      const members = changes.find(({ field }) => field === list)?.members ?? [];
      return members
        .filter((member) => member.change === change)
        .map(({ name, extension_point_name: point, effective_class, changes: differences = [] }) => {
          const where: Phrase[] = [{ text: plugin, to: { ide, plugin } }];
          if (point) where.push({ text: " · " }, { text: point, to: { ide, point } });
          if (effective_class && effective_class !== name) where.push({ text: ` · ${effective_class}` });
          const lines = differences.map((values) => [{ text: `${values.field}: ${fromTo(values)}` }]);
          return { subject: { text: name }, remarks: [where, ...lines] };
        });
    });
}

function describe({ field, from = "", to = "", members, members_total }: Change): string {
  const name = FIELD_NAMES[field] ?? field.replaceAll("_", " ");
  if (field === "dependencies") {
    const [before, after] = [from.split(", "), to.split(", ")];
    const lacking = (all: string[], others: string[], sign: string): string[] =>
      all.filter((id) => id && !others.includes(id)).map((id) => sign + id);
    return `${name}: ${[...lacking(after, before, "+"), ...lacking(before, after, "−")].join(", ") || "repeated differently"}`;
  }
  if (!members) return `${name}: ${fromTo({ from, to })}`;
  if (field in LONG_LISTS || field === "extension_points") {
    // Each is a count and a digest, and the digest means nothing to a reader.
    const [before, after] = [parseInt(from), parseInt(to)];
    const counts = before === after ? `${before} in each, but not the same` : `${before} → ${after}`;
    const isCut = members.length !== members_total;
    return `${name}: ${counts}${isCut ? ` (the first ${members.length} differences are listed)` : ""}`;
  }
  const signs = { added: "+", removed: "−", changed: "~" };
  return `${name}: ${members.map((member) => signs[member.change] + member.name).join(", ")}`;
}

function fromTo({ from, to }: Pick<Change, "from" | "to">): string {
  return `${from || "none"} → ${to || "none"}`;
}
