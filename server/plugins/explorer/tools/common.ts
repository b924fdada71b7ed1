import { z } from "zod";
import { PORTHOLE_IDE_ID } from "../schemas";

/** What every query has in common. */
export const QUERY = { toolset: "arch", effect: "read", role: "viewer" } as const;

export const ideId = z.string().default(PORTHOLE_IDE_ID);
export const optionalText = z.string().optional();
export const total = z.int().describe("The count before limit and offset.");

const count = z.int().min(0);

export const paging = (limit: number) => ({ limit: count.default(limit), offset: count.default(0) });

/** For lists that are whole unless the caller says otherwise. */
export const optionalPaging = { limit: count.optional(), offset: count.default(0) };

/** For an empty answer to a question that named a plugin. */
export function exactPluginHint(pluginId: string | undefined): string | undefined {
  return (
    pluginId && "A plugin's id must be whole, and in its own letter case. arch_list_plugins has the ids."
  );
}

/** For an empty answer to a question that takes a whole name. */
export function exactNameHint(partSearch: string): string[] {
  return [
    `The name must be fully qualified, and in its own letter case. For a part of one, use ${partSearch}.`,
  ];
}

export function page<Row>(
  rows: Row[],
  { limit = Infinity, offset }: { limit?: number; offset: number },
): Row[] {
  return rows.slice(offset, offset + limit);
}

/** A test for a part of any of some texts, in any letter case. With no part, everything passes. */
export function containing(part: string | undefined): (...texts: (string | undefined)[]) => boolean {
  const wanted = part?.toLowerCase();
  return (...texts) => !wanted || texts.some((text) => text?.toLowerCase().includes(wanted));
}
