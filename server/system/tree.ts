import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Census, takeCensus } from "./census";
import { RUNNER_TITLE } from "./marks";
import { type ProcessEntry, type ProcessIdentity, processTable } from "./process-table";

/** A process shows no tag while it is loading a new program, so one look that finds nothing proves nothing. */
const EMPTY_LOOKS = { least: 2, most: 6, pauseMs: 1 };

export interface Member extends ProcessEntry {
  /** Its process group has only members of the run, and so may be signalled as a whole. */
  hasOwnGroup: boolean;
}

export interface TreeRoot {
  runId: string;
  leader: ProcessIdentity;
  /** False when the leader's pid may since have led another session. */
  trustSession: boolean;
  spare: readonly string[];
}

/**
 * The live processes of a run: its session, whatever inherited its tag, the members `known` from an earlier
 * look, and the descendants of all those. Only the tag finds a process that detached with a double fork.
 */
export async function findMembers(root: TreeRoot, known: readonly ProcessIdentity[]): Promise<Member[]> {
  for (let look = 1; ; look += 1) {
    const census = await takeCensus(root.leader);
    const members = membersIn(census, root, known);
    if (members.length > 0 || look >= EMPTY_LOOKS[census.isBlurred ? "most" : "least"]) return members;
    await setTimeout(EMPTY_LOOKS.pauseMs);
  }
}

function membersIn(census: Census, root: TreeRoot, known: readonly ProcessIdentity[]): Member[] {
  const pidHolder = census.byPid.get(root.leader.pid);
  const sessionIsOurs = pidHolder ? pidHolder.start === root.leader.start : root.trustSession;
  const members = new Set([
    ...((sessionIsOurs && census.bySession.get(root.leader.pid)) || []),
    ...(census.byTag.get(root.runId) ?? []),
    ...known.flatMap(({ pid, start }) => {
      const entry = census.byPid.get(pid);
      return entry?.start === start ? [entry] : [];
    }),
  ]);
  addDescendants(members, census);

  const hasDetached = (entry: ProcessEntry): boolean => entry.session !== root.leader.pid;
  const spared = new Set([...members].filter((entry) => hasDetached(entry) && isShared(entry, root.spare)));
  addDescendants(spared, census);
  for (const entry of spared) members.delete(entry);

  const groups = new Set([...members].map(({ group }) => group));
  for (const group of groups) {
    const isOurs = group > 1 && census.byGroup.get(group)?.every((entry) => members.has(entry));
    if (!isOurs) groups.delete(group);
  }
  return [...members].map((entry) => ({ ...entry, hasOwnGroup: groups.has(entry.group) }));
}

function addDescendants(entries: Set<ProcessEntry>, census: Census): void {
  // A Set's iterator also visits what is added on the way.
  for (const entry of entries) {
    for (const child of census.byParent.get(entry.pid) ?? []) entries.add(child);
  }
}

/** Whether a daemon serves more than the run that happened to start it. */
export function isShared(entry: ProcessEntry, spare: readonly string[]): boolean {
  const [program = "", ...args] = processTable.argumentsOf(entry.pid);
  // tmux calls itself "tmux: server", and a Java daemon is known by its main class.
  const classNames = entry.name === "java" ? args.map((argument) => argument.split(".").at(-1)) : [];
  const names = [entry.name.split(":")[0], basename(program), ...classNames].map((name) =>
    name?.toLowerCase(),
  );
  return [RUNNER_TITLE, ...spare].some((shared) => names.includes(shared.toLowerCase()));
}
