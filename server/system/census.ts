import { RUN_TAG } from "./marks";
import { possibleHeirs, type ProcessEntry, type ProcessIdentity, processTable } from "./process-table";
import { sharedLook } from "./shared-look";

/** On a box that forks all the time, the list never comes to rest. */
const MAX_LISTINGS = 10;

/** The box's processes at one moment, indexed for finding the members of runs. */
export class Census {
  readonly byPid = new Map<number, ProcessEntry>();
  readonly byParent = new Map<number, ProcessEntry[]>();
  readonly byGroup = new Map<number, ProcessEntry[]>();
  readonly bySession = new Map<number, ProcessEntry[]>();
  readonly byTag = new Map<string, ProcessEntry[]>();
  /** Processes came and went while it was taken, so it may lack one that has just taken its parent's place. */
  isBlurred = false;

  /** Knows the tags of these leaders' runs. Reading every environment on the box would hold up all output. */
  constructor(private readonly leaders: readonly ProcessIdentity[]) {
    const seen = new Set(processTable.pids?.());
    this.#add(processTable.list());
    for (let listing = 0; listing < MAX_LISTINGS; listing += 1) {
      const newPids = processTable.pids?.().filter((pid) => !seen.has(pid)) ?? [];
      if (newPids.length === 0) return;
      this.isBlurred = true;
      for (const pid of newPids) seen.add(pid);
      this.#add(newPids.flatMap((pid) => (this.byPid.has(pid) ? [] : (processTable.find(pid) ?? []))));
    }
  }

  #add(entries: ProcessEntry[]): void {
    const heirs = possibleHeirs(entries, this.leaders).map(({ pid }) => pid);
    const tags = processTable.variableOf(heirs, RUN_TAG);
    for (const entry of entries) {
      this.byPid.set(entry.pid, entry);
      addTo(this.byParent, entry.parent, entry);
      addTo(this.byGroup, entry.group, entry);
      addTo(this.bySession, entry.session, entry);
      const tag = tags.get(entry.pid);
      if (tag) addTo(this.byTag, tag, entry);
    }
  }
}

const askingLeaders: ProcessIdentity[] = [];
const nextCensus = sharedLook(() => new Census(askingLeaders.splice(0)));

/** Everyone who asks in one turn of the event loop shares a census, taken after they asked. */
export function takeCensus(leader: ProcessIdentity): Promise<Census> {
  askingLeaders.push(leader);
  return nextCensus();
}

function addTo<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}
