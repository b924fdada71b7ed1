import type { ProcessInfo } from "@/server/plugins/processes/schemas";

/** Fewer than this are no flood. */
const FEWEST_RUNS_FOLDED = 3;

/** The ended runs of one service, under the newest of them. */
export interface Fold {
  key: string;
  earlierCount: number;
  isOpen: boolean;
}

export interface ListedRun {
  run: ProcessInfo;
  fold?: Fold;
  /** It stands under the head of its fold. */
  isEarlier?: boolean;
}

/** By service and not by neighbour, since two services that crash in turn would never fold. */
export function foldRuns(runs: ProcessInfo[], openKeys: string[], selectedId: string | null): ListedRun[] {
  const groups = new Map<string, ProcessInfo[]>();
  for (const run of runs) {
    const group = groups.get(foldKey(run));
    if (group) group.push(run);
    else groups.set(foldKey(run), [run]);
  }

  return runs.flatMap((run): ListedRun[] => {
    const key = foldKey(run);
    const group = groups.get(key) ?? [];
    if (group.length < FEWEST_RUNS_FOLDED) return [{ run }];
    if (run !== group[0]) return [];
    const fold = { key, earlierCount: group.length - 1, isOpen: openKeys.includes(key) };
    const shown = group.slice(1).filter(({ process_id }) => fold.isOpen || process_id === selectedId);
    return [{ run, fold }, ...shown.map((earlier) => ({ run: earlier, fold, isEarlier: true }))];
  });
}

function foldKey({ managed_by: service, restart, pinned, process_id }: ProcessInfo): string {
  return service && (service.type === "stack" || restart) && !pinned
    ? `${service.id} ${service.part}`
    : process_id;
}
