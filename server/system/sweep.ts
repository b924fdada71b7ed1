import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { isAlive, type ProcessIdentity, processTable, sendSignal, signalGroup } from "./process-table";
import { findMembers, type Member, type TreeRoot } from "./tree";

const FIRST_POLL_MS = 2;
const MAX_POLL_MS = 50;
// SIGKILL does not end another user's process, or one that is stuck in the kernel.
const GIVE_UP_MS = 5000;
const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh", "fish"]);

export interface SignalChoice {
  /** In place of SIGTERM. With 0 nothing is sent, because something else asks the run to end. */
  signal?: number;
  /** Only the leader is asked. The others have until the grace ends. */
  leaderOnly?: boolean;
}

/** One attempt to end all the processes of a run: politely until the deadline, then by force. */
export class Sweep {
  /** SIGKILL was needed. */
  forced = false;
  /** Resolves with the pids that could not be ended. */
  readonly done: Promise<number[]>;
  #killAt = Infinity;

  constructor(
    private readonly root: TreeRoot,
    members: readonly Member[],
    graceMs: number,
    private readonly manner: SignalChoice = {},
  ) {
    this.hurry(graceMs);
    this.done = this.#run(members);
  }

  /** Brings the deadline forward. It never moves back. */
  hurry(graceMs: number): void {
    this.#killAt = Math.min(this.#killAt, performance.now() + graceMs);
  }

  async #run(initial: readonly Member[]): Promise<number[]> {
    // Children that appear meanwhile may be doing the clean-up, so they are asked only in the next round.
    let members = initial;
    while (members.length > 0 && performance.now() < this.#killAt) {
      const { signal, leaderOnly } = this.manner;
      const leaders = members.filter(({ pid }) => pid === this.root.leader.pid);
      askToEnd(leaderOnly ? leaders.map((leader) => ({ ...leader, hasOwnGroup: false })) : members, signal);
      await waitUntilGone(members, () => this.#killAt);
      members = await findMembers(this.root, members);
    }

    const giveUpAt = performance.now() + GIVE_UP_MS;
    while (members.length > 0 && performance.now() < giveUpAt) {
      this.forced = true;
      signalAll(members, "SIGKILL");
      await waitUntilGone(members, () => giveUpAt);
      members = await findMembers(this.root, members);
    }
    return members.map(({ pid }) => pid);
  }
}

/** Ends whatever has `tag` as its RUN_TAG, with its descendants: for a program that is not a run's leader. */
export async function endTagged(tag: string, graceMs: number): Promise<void> {
  const root = { runId: tag, leader: { pid: -1, start: "" }, trustSession: false, spare: [] };
  await new Sweep(root, await findMembers(root, []), graceMs).done;
}

/** Ends one process and its descendants, and nothing else of its session or its run. */
export async function endTree(
  top: ProcessIdentity,
  graceMs: number,
): Promise<{ forced: boolean; survivors: number[] }> {
  const root = { runId: "", leader: { pid: -1, start: top.start }, trustSession: false, spare: [] };
  const sweep = new Sweep(root, await findMembers(root, [top]), graceMs);
  const survivors = await sweep.done;
  return { forced: sweep.forced, survivors };
}

function askToEnd(members: readonly Member[], signal: number | undefined): void {
  // An interactive shell ignores SIGTERM, and ends when its terminal hangs up.
  const shells = signal === undefined ? members.filter(({ pid }) => isInteractiveShell(pid)) : [];
  for (const shell of shells) sendSignal(shell, "SIGHUP");
  signalAll(
    members.filter((member) => !shells.includes(member)),
    signal ?? "SIGTERM",
  );
  // A suspended process acts on a signal only once it runs again.
  signalAll(members, "SIGCONT");
}

/** Each gets the signal once, since many programs take a second one as an order to skip their clean-up. */
function signalAll(members: readonly Member[], signal: NodeJS.Signals | number): void {
  const groups = new Set(members.filter(({ hasOwnGroup }) => hasOwnGroup).map(({ group }) => group));
  for (const group of groups) signalGroup(group, signal);
  for (const member of members) {
    if (!member.hasOwnGroup || processTable.find(member.pid)?.group !== member.group)
      sendSignal(member, signal);
  }
}

function isInteractiveShell(pid: number): boolean {
  const [program = "", ...args] = processTable.argumentsOf(pid);
  return (
    SHELLS.has(basename(program).replace(/^-/, "")) && args.every((argument) => argument.startsWith("-"))
  );
}

async function waitUntilGone(members: readonly ProcessIdentity[], deadline: () => number): Promise<void> {
  let pollMs = FIRST_POLL_MS;
  while (members.some(isAlive) && performance.now() < deadline()) {
    await setTimeout(pollMs);
    pollMs = Math.min(MAX_POLL_MS, pollMs * 2);
  }
}
