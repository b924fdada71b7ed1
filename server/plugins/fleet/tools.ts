import { z } from "zod";
import { toPortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import { type CallContext, defineTool } from "../../kernel/tool";
import { approvalInfo, DECIDERS } from "../approvals/plugin";
import { processInfo } from "../processes/plugin";
import type { Services } from "../services";
import { shareInfo } from "../sharing/plugin";
import type { Fleet } from "./fleet";
import { unknownHost } from "./hub/hosts";
import { hostInfo, hostName } from "./schemas";

const processPage = z.object({ processes: z.array(processInfo), next_cursor: z.string().optional() });
const approvalPage = z.object({ approvals: z.array(approvalInfo) });
const sharePage = z.object({ shares: z.array(shareInfo) });
const unreachableHosts = z.array(z.object({ host: z.string(), message: z.string() }));

export function fleetTools(fleet: Fleet, { dispatcher, services }: PluginContext<Services>) {
  const callOn = (host: string, tool: string, input: object, context: CallContext): Promise<unknown> => {
    const identity = services.credentials.find(context.caller.credential_id);
    if (host === fleet.settings.name) return dispatcher.call(tool, input, context);
    if (!fleet.hub || !identity) return Promise.reject(unknownHost(host));
    return fleet.hub.call(host, identity, tool, input);
  };

  /** Asks each host at once, as the caller. */
  const gather = async <Page extends object>(
    hosts: string[],
    ask: (host: string) => Promise<Page>,
  ): Promise<{ pages: (Page & { host: string })[]; unreachable: z.infer<typeof unreachableHosts> }> => {
    const unreachable: z.infer<typeof unreachableHosts> = [];
    const answers = await Promise.all(
      [...new Set(hosts)].map(async (host) => {
        try {
          return [{ ...(await ask(host)), host }];
        } catch (error) {
          unreachable.push({ host, message: toPortholeError(error).message });
          return [];
        }
      }),
    );
    return { pages: answers.flat(), unreachable };
  };

  return {
    host_list: defineTool({
      name: "host_list",
      description:
        "List this server and, on a hub, the boxes of its fleet. To call a box, name it in the " +
        "x-porthole-host header, or with host=NAME in the address of /mcp.",
      toolset: "host",
      effect: "read",
      role: "viewer",
      input: z.strictObject({
        include_reports: z.boolean().default(true).describe("With each one's load and failing services."),
      }),
      output: z.object({
        fleet_role: z.enum(["alone", "box", "hub"]).describe("Of this server."),
        hosts: z.array(hostInfo),
      }),
      run: async ({ include_reports }) => ({
        fleet_role: fleet.role,
        hosts: await fleet.list(include_reports),
      }),
    }),

    host_list_processes: defineTool({
      name: "host_list_processes",
      description: "List the processes of every box that is online, newest first.",
      toolset: "host",
      effect: "read",
      role: "viewer",
      input: z.strictObject({
        hosts: z.array(hostName).max(1000).optional().describe("Only of these."),
        include_terminated: z.boolean().default(false),
        query: z.string().max(200).optional().describe("Text in the name, command, directory, owner or id."),
        max_results: z.int().min(1).max(1000).default(100),
      }),
      output: z.object({
        processes: z.array(processInfo.extend({ host: z.string() })),
        has_more: z.boolean(),
        unreachable: unreachableHosts,
      }),
      async run({ hosts, ...input }, context) {
        const names =
          hosts ?? (await fleet.list(false)).filter(({ online }) => online).map(({ name }) => name);
        const { pages, unreachable } = await gather(names, async (host) =>
          processPage.parse(await callOn(host, "list_processes", input, context)),
        );
        const all = pages.flatMap(({ host, processes }) => processes.map((run) => ({ ...run, host })));
        return {
          processes: all.toSorted((a, b) => b.start_time - a.start_time).slice(0, input.max_results),
          has_more: all.length > input.max_results || pages.some((page) => page.next_cursor !== undefined),
          unreachable,
        };
      },
    }),

    host_list_approvals: defineTool({
      ...DECIDERS,
      name: "host_list_approvals",
      description:
        "On a hub, list the requests that wait for the caller's approval on its boxes. Answer one with " +
        "approval_decide on its host.",
      toolset: "team",
      effect: "read",
      input: z.strictObject({}),
      output: z.object({
        approvals: z.array(approvalInfo.extend({ host: z.string() })),
        unreachable: unreachableHosts,
      }),
      async run(_input, context) {
        const names = (fleet.hub?.hosts.all() ?? [])
          .filter(({ online, report }) => online && report?.waiting_approvals && report.max_role !== "viewer")
          .map(({ name }) => name);
        const { pages, unreachable } = await gather(names, async (host) =>
          approvalPage.parse(await callOn(host, "approval_list", {}, context)),
        );
        return {
          approvals: pages.flatMap(({ host, approvals }) => approvals.map((one) => ({ ...one, host }))),
          unreachable,
        };
      },
    }),

    host_list_shares: defineTool({
      name: "host_list_shares",
      description:
        "On a hub, list the caller's live share links on its boxes, newest first. An admin sees everyone's. " +
        "End one with share_revoke on its host.",
      toolset: "team",
      effect: "read",
      role: "operator",
      peopleOnly: true,
      input: z.strictObject({}),
      output: z.object({
        shares: z.array(shareInfo.extend({ host: z.string() })),
        unreachable: unreachableHosts,
      }),
      async run(_input, context) {
        // A box that takes only viewers would record the question as a refusal.
        const names = (fleet.hub?.hosts.all() ?? [])
          .filter(({ report }) => report && report.max_role !== "viewer")
          .map(({ name }) => name);
        const { pages, unreachable } = await gather(names, async (host) =>
          sharePage.parse(await callOn(host, "share_list", {}, context)),
        );
        const all = pages.flatMap(({ host, shares }) => shares.map((share) => ({ ...share, host })));
        return { shares: all.toSorted((a, b) => b.created_time - a.created_time), unreachable };
      },
    }),

    host_forget: defineTool({
      name: "host_forget",
      description: "Drop an offline box from a hub's list. It is listed again if it comes back.",
      toolset: "admin",
      effect: "write",
      role: "admin",
      peopleOnly: true,
      input: z.strictObject({ name: hostName }),
      output: z.object({}),
      async run({ name }) {
        if (!fleet.hub) throw unknownHost(name);
        await fleet.hub.hosts.forget(name);
        return {};
      },
    }),
  };
}
