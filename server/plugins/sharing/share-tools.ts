import { z } from "zod";
import { maskSecrets } from "../../access/secret-values";
import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import { defineTool, linkTo } from "../../kernel/tool";
import { previewId, previewsPlugin } from "../previews/plugin";
import { byteOffset, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { anId, MAX_TILES, shareInfo, shownTile } from "./schemas";
import { grantOf, type Shares } from "./shares";
import { requireOwn } from "./view-tools";
import type { Views } from "./views";

const DAY_SECONDS = 86_400;
const MAX_LINKS_EACH = 200;
const forOperators = { toolset: "team", role: "operator", peopleOnly: true } as const;

export function shareTools(shares: Shares, views: Views, context: PluginContext<Services>) {
  const { dispatcher } = context;
  const { credentials } = context.services;
  const processes = context.use(processesPlugin);
  const previews = context.use(previewsPlugin);

  return {
    share_create: defineTool({
      ...forOperators,
      name: "share_create",
      description:
        "Make a read-only link to some runs or to one of the caller's views, or a link that opens one preview. Its holders need no account.",
      effect: "write",
      additive: true,
      input: z
        .strictObject({
          process_ids: z.array(anId).min(1).max(MAX_TILES).optional(),
          view_id: anId.optional(),
          preview_id: previewId.optional(),
          expires_in_seconds: z
            .number()
            .positive()
            .max(365 * DAY_SECONDS)
            .default(DAY_SECONDS),
          offset: byteOffset
            .optional()
            .describe("Opens the first run at the line that starts here. It limits nothing."),
        })
        .refine(
          ({ process_ids, view_id, preview_id }) =>
            [process_ids, view_id, preview_id].filter(Boolean).length === 1,
          "give process_ids or view_id or preview_id",
        ),
      output: z.object({
        share_id: z.string(),
        url: z.string(),
        token: z.string().describe("A bearer token for the same scope."),
        expires_time: z.int(),
      }),
      async run({ process_ids, view_id, preview_id, expires_in_seconds, offset }, call) {
        const { caller } = call;
        if (
          credentials.list("share").filter(({ user }) => user.id === caller.user_id).length >= MAX_LINKS_EACH
        )
          throw new PortholeError(
            "too_large",
            `You have ${MAX_LINKS_EACH} live share links. Revoke one first.`,
          );
        const runs = await Promise.all([...new Set(process_ids)].map((id) => processes.get(id)));
        const view = view_id === undefined ? undefined : requireOwn(views.get(view_id, caller), caller);
        const preview = preview_id && previews.nameOf(preview_id, call);
        const grant = process_ids ? { process_ids: runs.map(({ id }) => id) } : { view_id, preview_id };
        const label = (
          preview ??
          view?.name ??
          runs.map(({ info }) => info.name ?? maskSecrets(info.command)).join(", ")
        ).slice(0, 200);
        const expiresAt = new Date(Date.now() + expires_in_seconds * 1000);

        const draft = { type: "share", kind: "share", label, userId: caller.user_id, expiresAt } as const;
        const { id, secret } = await credentials.create({ ...draft, grant: JSON.stringify(grant) });
        shares.applyGrant(id, grant);
        const url = linkTo(call, "/login", {
          token: secret,
          ...(preview && { preview }),
          ...(offset !== undefined && { line: `${offset}` }),
        });
        return { share_id: id, url, token: secret, expires_time: expiresAt.getTime() };
      },
    }),

    share_list: defineTool({
      ...forOperators,
      name: "share_list",
      description: "List the caller's live share links, newest first. An admin sees everyone's.",
      effect: "read",
      input: z.strictObject({}),
      output: z.object({ shares: z.array(shareInfo) }),
      run(_input, { caller }) {
        const visible = credentials
          .list("share")
          .filter(({ user }) => user.id === caller.user_id || dispatcher.can(caller, { role: "admin" }));
        return {
          shares: visible.map(({ row, user }) => ({
            share_id: row.id,
            label: row.label,
            user: user.name,
            ...grantOf(row),
            created_time: row.createdAt.getTime(),
            expires_time: Number(row.expiresAt),
          })),
        };
      },
    }),

    share_revoke: defineTool({
      ...forOperators,
      name: "share_revoke",
      description: "End a share link, and close its open connections.",
      effect: "write",
      input: z.strictObject({ share_id: anId }),
      output: z.object({}),
      subject: ({ share_id }) => ({
        person: credentials.list("share").find(({ row }) => row.id === share_id)?.user.name,
      }),
      async run({ share_id }, { caller }) {
        const share = credentials.find(share_id)?.row;
        if (share?.type !== "share")
          throw new PortholeError("not_found", "That link has expired or been revoked.", {
            hint: "See share_list.",
          });
        if (share.userId !== caller.user_id) dispatcher.authorise(caller, { role: "admin" });
        await credentials.revoke(share.id);
        return {};
      },
    }),

    share_get: defineTool({
      name: "share_get",
      description: "For the holder of a share link: what it shows, and until when.",
      toolset: "team",
      effect: "read",
      role: "viewer",
      withinScope: true,
      input: z.strictObject({}),
      output: z.object({
        label: z.string(),
        expires_time: z.int(),
        tiles: z.array(shownTile.omit({ project: true, stack_id: true })),
        preview_name: z.string().optional().describe("For a link that opens a preview."),
      }),
      run(_input, call) {
        const share = credentials.find(call.caller.credential_id)?.row;
        if (share?.type !== "share")
          throw new PortholeError("not_found", "The caller's credential is not a share link.");
        const grant = grantOf(share);
        const tiles = shares.tilesOf(grant).map(({ project: _project, stack_id: _stack, ...tile }) => tile);
        return {
          label: views.find(grant.view_id ?? "")?.name ?? maskSecrets(share.label),
          expires_time: Number(share.expiresAt),
          tiles,
          preview_name: grant.preview_id && previews.nameOf(grant.preview_id, call),
        };
      },
    }),
  };
}
