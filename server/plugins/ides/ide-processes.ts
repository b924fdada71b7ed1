import { setTimeout as delay } from "node:timers/promises";
import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import { type ProcessIdentity, processTable } from "../../system/process-table";
import { endTree } from "../../system/sweep";
import { isShared } from "../../system/tree";
import { approvalsPlugin } from "../approvals/plugin";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import type { IdeFamily, Program, Purpose } from "./family";
import { lineOf, type Member, memberIdOf, spentSince, treeOf } from "./process-tree";
import type { IdeProcess } from "./schemas";

/** CPU time comes in steps of 10 ms, so a shorter look would be too coarse. */
const MEASURE_MS = 500;
const GRACE_MS = 3000;

export interface Target {
  program: Program;
  family: IdeFamily;
}

/** The processes that an IDE is made of, and those that it has started. */
export class IdeProcesses {
  constructor(private readonly context: PluginContext<Services>) {}

  treeOf(root: ProcessIdentity): Member[] {
    return treeOf(root, this.context.use(processesPlugin).census.processes());
  }

  async list(target: Target, signal: AbortSignal): Promise<IdeProcess[]> {
    const earlier = this.treeOf(target.program);
    const since = performance.now();
    await delay(MEASURE_MS, undefined, { signal });
    const tree = this.treeOf(target.program);
    const durationMs = performance.now() - since;
    if (tree.length === 0) throw new PortholeError("not_found", `${target.program.name} has ended.`);

    const spent = spentSince(earlier, tree);
    const purposes = await purposesIn(tree, target);
    const refusals = refusalsIn(tree);
    return tree.map((member) => {
      const { ownMs = 0, endedMs = 0 } = spent.get(member.pid) ?? {};
      return {
        member_id: memberIdOf(member),
        pid: member.pid,
        parent_pid: member.above?.pid,
        depth: [...lineOf(member)].length - 1,
        name: nameOf(member),
        role: member.above ? "other" : "main",
        ...purposes.get(member.pid),
        memory_bytes: member.residentBytes,
        cpu_percent: percentOf(ownMs + endedMs, durationMs),
        protected: refusals.get(member),
      };
    });
  }

  /** Returns once they are gone. */
  async stop(target: Target, memberId: string, force: boolean, call: CallContext) {
    const asked = this.#stoppable(target.program, memberId);
    const isOwn = asked.tree[0]?.run?.state.label.credentialId === call.caller.credential_id;
    if (call.caller.kind === "agent" && !isOwn) await this.#requireLeave(target, asked, call);

    // An approval may take minutes.
    const { member, doomed } = this.#stoppable(target.program, memberId);
    const { forced, survivors } = await endTree(member, force ? 0 : GRACE_MS);
    const stopped = doomed.map(({ pid }) => pid).filter((pid) => !survivors.includes(pid));
    return { stopped_pids: stopped, surviving_pids: survivors, forced };
  }

  #stoppable(program: Program, memberId: string) {
    const tree = this.treeOf(program);
    const member = tree.find((one) => memberIdOf(one) === memberId);
    if (!member) {
      const cause = `${program.name} has no process ${JSON.stringify(memberId)}. It may have ended.`;
      throw new PortholeError("not_found", cause, { hint: "Take a member_id from ide_list_processes." });
    }
    const refusal = refusalsIn(tree).get(member);
    if (refusal) throw new PortholeError("conflict", `The process ${member.pid} was left alone. ${refusal}`);
    return { tree, member, doomed: tree.filter((one) => [...lineOf(one)].includes(member)) };
  }

  async #requireLeave(
    target: Target,
    { tree, member, doomed }: { tree: Member[]; member: Member; doomed: Member[] },
    call: CallContext,
  ): Promise<void> {
    const purposes = await purposesIn(tree, target);
    const lines = doomed.map((one) => {
      const { role, plugin_id, window, abandoned } = purposes.get(one.pid) ?? {};
      const facts = [
        `pid ${one.pid}`,
        role?.replaceAll("_", " "),
        plugin_id,
        window,
        abandoned && "abandoned",
      ];
      return `${nameOf(one)} (${facts.filter(Boolean).join(", ")})`;
    });
    const request = {
      tool: "ide_stop_process",
      title: `${call.caller.name} wants to stop ${nameOf(member)} (pid ${member.pid}) in ${target.program.name}`,
      content: [{ kind: "text" as const, label: "It would end", text: lines.join("\n") }],
    };
    await this.context.use(approvalsPlugin).require(request, call);
  }
}

export async function purposesIn(tree: Member[], { family }: Target): Promise<Map<number, Purpose>> {
  return (await family.purposes?.(tree)) ?? new Map<number, Purpose>();
}

/** Why each member that may not be stopped may not. Porthole itself may have been started in the IDE's terminal. */
function refusalsIn(tree: Member[]): Map<Member, string> {
  const refusals = new Map<Member, string>();
  const ownSession = processTable.find(process.pid)?.session;
  const [root] = tree;
  for (const member of tree) {
    const isPortholes =
      member.pid === process.pid ||
      isShared(member, []) ||
      (member.run !== undefined && member.run !== root?.run) ||
      (member.above !== undefined && refusals.has(member.above));
    if (isPortholes) refusals.set(member, "It is part of Porthole, or of one of its runs.");
  }
  // When a terminal's shell ends, the programs of its session are hung up on, wherever they are in the tree.
  for (const member of tree.filter((one) => refusals.has(one) || one.pid === ownSession)) {
    for (const holder of lineOf(member))
      if (!refusals.has(holder)) refusals.set(holder, "Porthole was started from it, and would end with it.");
  }
  if (root?.run) refusals.set(root, `It is Porthole's run ${root.run.id}. Stop that run instead.`);
  return refusals;
}

/** Programs such as npm put their arguments in their name, and those may hold a secret. */
export const nameOf = ({ name }: Member): string => name.replace(/\s.*/s, "");

export const percentOf = (ms: number, durationMs: number): number =>
  Math.round((1000 * ms) / durationMs) / 10;
