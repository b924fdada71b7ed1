import { PortholeError } from "../../kernel/errors";
import type { AttachedIde, ProfileQuery, ThreadProfile } from "./family";
import { type IdeProcesses, percentOf, purposesIn, type Target } from "./ide-processes";
import { lineOf, spentSince } from "./process-tree";
import type { IdeProfile } from "./schemas";

type Share = ThreadProfile["plugins"][number] & { children_ms: number };

/** Joins the profile of an IDE's own thread with what its plugins' child processes have used meanwhile. */
export async function profileOf(
  ide: AttachedIde,
  target: Target,
  processes: IdeProcesses,
  query: ProfileQuery,
  signal: AbortSignal,
): Promise<Omit<IdeProfile, "total">> {
  const earlier = processes.treeOf(target.program);
  const profile = await ide.profile?.(query, signal);
  const tree = processes.treeOf(target.program);
  const own = tree.find(({ pid }) => pid === ide.pid);
  if (!profile || !own) throw new PortholeError("unavailable", `${ide.name} ended during the profile.`);

  const { plugins, ...rest } = profile;
  const spent = spentSince(earlier, tree);
  const purposes = await purposesIn(tree, target);
  const shares = new Map(
    plugins.map((plugin): [string, Share] => [plugin.plugin_id, { ...plugin, children_ms: 0 }]),
  );
  let otherChildrenMs = spent.get(own.pid)?.endedMs ?? 0;
  for (const child of tree.filter((member) => member !== own && [...lineOf(member)].includes(own))) {
    const { ownMs = 0, endedMs = 0 } = spent.get(child.pid) ?? {};
    const plugin_id = purposes.get(child.pid)?.plugin_id;
    if (!plugin_id) otherChildrenMs += ownMs + endedMs;
    else if (ownMs + endedMs > 0) {
      const share = shares.get(plugin_id) ?? { plugin_id, time_ms: 0, functions: [], children_ms: 0 };
      shares.set(plugin_id, { ...share, children_ms: share.children_ms + ownMs + endedMs });
    }
  }

  return {
    ...rest,
    cpu_percent: percentOf(spent.get(own.pid)?.ownMs ?? 0, profile.duration_ms),
    other_children_ms: otherChildrenMs,
    plugins: [...shares.values()]
      .map((share) => ({
        ...share,
        percent: percentOf(share.time_ms + share.children_ms, profile.duration_ms),
      }))
      .toSorted((a, b) => b.percent - a.percent),
  };
}
