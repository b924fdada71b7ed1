import { z } from "zod";
import { isTunnel } from "../../../shared/loopback";
import type { Credentials } from "../../access/credentials";
import type { Dispatcher } from "../../kernel/dispatcher";
import { PortholeError } from "../../kernel/errors";
import { type CallContext, defineTool } from "../../kernel/tool";
import { port as portNumber, type Processes, processId } from "../processes/plugin";
import type { Addresses } from "./addresses";
import type { RequestLog } from "./app/request-log";
import type { Door } from "./door/door";
import { namedOrigin } from "./origins";
import type { Preview } from "./preview";
import type { Previews } from "./previews";
import { previewId, previewInfo, requestInfo } from "./schemas";

const forOperators = { toolset: "preview", role: "operator" } as const;
const paging = { limit: z.int().min(1).max(1000).default(100), offset: z.int().min(0).default(0) };
const listing = z.object({ total: z.int() });

export interface ToolParts {
  previews: Previews;
  processes: Processes;
  door: Door;
  addresses: Addresses;
  requests: RequestLog;
  credentials: Credentials;
  dispatcher: Dispatcher;
}

export function previewTools(parts: ToolParts) {
  const { previews, processes, door, addresses, requests, credentials, dispatcher } = parts;

  const add = (port: number, { caller }: CallContext): Promise<Preview> => {
    if (dispatcher.can(caller, { role: "admin" })) return previews.add(port);
    throw new PortholeError(
      "forbidden",
      "Give the process_id of the port's run. Only an admin may add any other port.",
      { forPeople: "Only an admin may add a port that no run listens on." },
    );
  };

  const exists = async (name: string, { caller }: CallContext): Promise<boolean> => {
    const [place, identity] = [door.placeOf(name), credentials.find(caller.credential_id)];
    if (!place || !identity) return previews.named(name) !== undefined;
    return listing.parse(await door.boxes?.call(place.box, identity, "preview_list", { name })).total > 0;
  };

  return {
    preview_open: defineTool({
      ...forOperators,
      name: "preview_open",
      description:
        "Get the address at which people open a run's web app through Porthole. It stays the same across restarts.",
      effect: "write",
      additive: true,
      input: z
        .strictObject({
          process_id: processId.optional().describe("Without it, an admin adds a port that no run holds."),
          port: portNumber.optional().describe("By default the one in its PORT, or else its lowest."),
        })
        .refine(({ process_id, port }) => process_id ?? port, "give process_id"),
      output: previewInfo,
      async run({ process_id, port }, call) {
        const preview = process_id
          ? await previews.open(await processes.get(process_id), port)
          : await add(port ?? 0, call);
        if (!call.relayQuery) await door.originOf(preview.record.name, call.baseUrl);
        return addresses.infoOf(preview, call);
      },
    }),

    preview_list: defineTool({
      ...forOperators,
      name: "preview_list",
      description: "List the open previews.",
      effect: "read",
      input: z.strictObject({
        process_id: processId.optional().describe("Only those of this run."),
        name: z.string().max(63).optional(),
        ...paging,
      }),
      output: listing.extend({ previews: z.array(previewInfo) }),
      async run({ process_id, name, limit, offset }, call) {
        const chosen = process_id ? previews.of(await processes.get(process_id)) : previews.all();
        const found = chosen.filter((preview) => !name || addresses.nameOf(preview, call) === name);
        const page = found.slice(offset, offset + limit);
        return { previews: page.map((preview) => addresses.infoOf(preview, call)), total: found.length };
      },
    }),

    preview_close: defineTool({
      ...forOperators,
      name: "preview_close",
      description: "Close a preview, with its connections and share links. The app runs on.",
      effect: "write",
      input: z.strictObject({ preview_id: previewId }),
      output: z.object({}),
      subject: ({ preview_id }) => ({ preview: previews.find(preview_id)?.record.name }),
      async run({ preview_id }, { caller }) {
        const preview = previews.get(preview_id);
        if (!preview.record.run) dispatcher.authorise(caller, { role: "admin" });
        await previews.close(preview);
        return {};
      },
    }),

    preview_list_requests: defineTool({
      ...forOperators,
      name: "preview_list_requests",
      description: "List the latest requests that came to a run through its previews, newest first.",
      effect: "read",
      input: z.strictObject({ process_id: processId, ...paging }),
      output: listing.extend({ requests: z.array(requestInfo) }),
      async run({ process_id, limit, offset }) {
        const all = requests.of((await processes.get(process_id)).id);
        return { requests: all.slice(offset, offset + limit), total: all.length };
      },
    }),

    preview_enter: defineTool({
      ...forOperators,
      name: "preview_enter",
      description:
        "Make a link that lets one browser into a preview as the caller. It works once, within a minute.",
      effect: "write",
      additive: true,
      localOnly: true,
      secretFields: ["path"],
      input: z.strictObject({
        name: z.string().max(63).describe("The preview's. On a hub it may be a box's preview."),
        path: z.string().startsWith("/").max(8000).default("/"),
        tunnel: z
          .url({ abort: true })
          .refine(isTunnel, "expected an http address on localhost")
          .optional()
          .describe("The dashboard's address, if that is on localhost."),
      }),
      output: z.object({ url: z.string() }),
      async run({ name, path, tunnel }, call) {
        if (!(await exists(name, call))) {
          // A hub is not told when a box closes one.
          await door.ownPorts.close(name);
          throw new PortholeError("not_found", "There is no such preview. Open it from its run again.");
        }
        // Whoever comes through a tunnel may have no way to the public address.
        const isOwnWay = tunnel && !isTunnel(call.baseUrl);
        const origin =
          (isOwnWay && namedOrigin(name, tunnel, undefined)) || (await door.originOf(name, call.baseUrl));
        const holder = { credentialId: call.caller.credential_id, isGuest: false };
        return { url: door.linkFor(holder, name, new URL(origin + path), tunnel ?? call.baseUrl) };
      },
    }),
  };
}
