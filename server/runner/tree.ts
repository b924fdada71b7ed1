import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import {
  possibleHeirs,
  type ProcessEntry,
  type ProcessIdentity,
  processTable,
} from "./platform/process-table";
import { RUN_TAG, RUNNER_TITLE } from "./protocol";

export interface TreeRoot {
  runId: string;
  leader: ProcessIdentity;
  /** False when the leader's pid may since have led another session. */
  trustSession: boolean;
  spare: readonly string[];
}

/** The box's processes at one moment, indexed for finding the members of runs. */
class Census {
  readonly byPid = new Map<number, ProcessEntry>();
  readonly byParent = new Map<number, ProcessEntry[]>();
  readonly bySession = new Map<number, ProcessEntry[]>();
  readonly byTag = new Map<string, ProcessEntry[]>();

  /** Knows the tags of these leaders' runs. Reading every environment on the box would hold up all output. */
  constructor(leaders: readonly ProcessIdentity[]) {
    const entries = processTable.list();
    const tags = processTable.variableOf(
      possibleHeirs(entries, leaders).map(({ pid }) => pid),
      RUN_TAG,
    );
    for (const entry of entries) {
      this.byPid.set(entry.pid, entry);
      addTo(this.byParent, entry.parent, entry);
      addTo(this.bySession, entry.session, entry);
      const tag = tags.get(entry.pid);
      if (tag) addTo(this.byTag, tag, entry);
    }
  }
}

let nextCensus: Promise<Census> | undefined;
const askingLeaders: ProcessIdentity[] = [];

/** Everyone who asks in one turn of the event loop shares a census, taken after they asked. */
function takeCensus(leader: ProcessIdentity): Promise<Census> {
  askingLeaders.push(leader);
  nextCensus ??= setImmediate().then(() => {
    nextCensus = undefined;
    return new Census(askingLeaders.splice(0));
  });
  return nextCensus;
}

/**
 * The live processes of a run: its session, whatever inherited its tag, the members `known` from an earlier
 * look, and the descendants of all those. Only the tag finds a process that detached with a double fork.
 */
export async function findMembers(
  root: TreeRoot,
  known: readonly ProcessIdentity[],
): Promise<ProcessEntry[]> {
  const census = await takeCensus(root.leader);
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
  return [...members].filter((entry) => !spared.has(entry));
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

function addTo<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}
