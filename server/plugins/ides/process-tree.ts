import { append } from "../../../shared/groups";
import { isSameProcess, type ProcessIdentity } from "../../system/process-table";
import type { OwnedProcess } from "../processes/plugin";

export interface Member extends OwnedProcess {
  /** Absent for the root. */
  above?: Member;
}

/** A process and its descendants, each directly before its own, and the eldest first. Empty if it has ended. */
export function treeOf(root: ProcessIdentity, processes: Map<number, OwnedProcess>): Member[] {
  const byParent = new Map<number, OwnedProcess[]>();
  for (const entry of processes.values()) append(byParent, entry.parent, entry);
  const top = processes.get(root.pid);
  const waiting: Member[] = top && isSameProcess(top, root) ? [top] : [];
  const tree: Member[] = [];
  for (let member = waiting.pop(); member; member = waiting.pop()) {
    tree.push(member);
    const youngestFirst = (byParent.get(member.pid) ?? []).toSorted(
      (a, b) => Number(b.start) - Number(a.start) || b.pid - a.pid,
    );
    for (const child of youngestFirst) waiting.push({ ...child, above: member });
  }
  return tree;
}

/** The member itself, then its parent, and so on up to the root. */
export function* lineOf(member: Member): Generator<Member> {
  for (let next: Member | undefined = member; next; next = next.above) yield next;
}

export interface Spent {
  ownMs: number;
  /** That of its children which have ended meanwhile. */
  endedMs: number;
}

/** By pid, the CPU time that each member of a tree has used since an earlier look at it. */
export function spentSince(earlier: Member[], tree: Member[]): Map<number, Spent> {
  const before = new Map(earlier.map((member) => [memberIdOf(member), member]));
  const spent = new Map<string, Spent & { pid: number }>();
  for (const member of tree) {
    const { cpuMs = 0, reapedCpuMs = 0 } = before.get(memberIdOf(member)) ?? {};
    const used = { ownMs: member.cpuMs - cpuMs, endedMs: member.reapedCpuMs - reapedCpuMs };
    spent.set(memberIdOf(member), { pid: member.pid, ...used });
  }
  // A child hands its whole life's time to its parent, also what it had used before the earlier look.
  for (const ended of earlier.filter((member) => !spent.has(memberIdOf(member)))) {
    const heir = [...lineOf(ended)].map((member) => spent.get(memberIdOf(member))).find(Boolean);
    if (heir) heir.endedMs = Math.max(0, heir.endedMs - ended.cpuMs - ended.reapedCpuMs);
  }
  return new Map([...spent.values()].map(({ pid, ...used }) => [pid, used]));
}

/** Unlike a pid, it never comes to mean another process. */
export const memberIdOf = ({ pid, start }: ProcessIdentity): string => `${pid}-${start}`;
