import { z } from "zod";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import { defineTool } from "../../kernel/tool";
import type { Services } from "../services";
import { REMOVED_PERSON } from "../team/plugin";
import { anId, MAX_TILES, tile, viewInfo } from "./schemas";
import type { View, Views } from "./views";

const forPeople = { toolset: "team", role: "viewer", peopleOnly: true } as const;

export function requireOwn(view: View, caller: Caller): View {
  if (view.ownerId === caller.user_id) return view;
  throw new PortholeError(
    "forbidden",
    "Only a view's owner may change it or make links to it. Save a copy of your own.",
  );
}

export const viewTools = (views: Views, { dispatcher, services }: PluginContext<Services>) => ({
  view_save: defineTool({
    ...forPeople,
    name: "view_save",
    description: "Save a named grid of terminals and charts. With a view_id, replace one of the caller's.",
    effect: "write",
    input: z.strictObject({
      view_id: anId.optional(),
      name: z.string().trim().min(1).max(100),
      tiles: z.array(tile).max(MAX_TILES),
      shared: z.boolean().default(false).describe("Show it to the team. This needs an operator."),
    }),
    output: z.object({ view_id: z.string() }),
    async run({ view_id, name, tiles, shared }, { caller, project }) {
      if (view_id) requireOwn(views.get(view_id, caller), caller);
      if (shared) dispatcher.authorise(caller, { role: "operator" });
      const placed = tiles.map((one) => (one.name ? { project, ...one } : one));
      return {
        view_id: (await views.save({ id: view_id, ownerId: caller.user_id, name, shared, tiles: placed })).id,
      };
    },
  }),

  view_list: defineTool({
    ...forPeople,
    name: "view_list",
    description: "List the caller's views and the team's, with the run that each tile shows now.",
    effect: "read",
    input: z.strictObject({}),
    output: z.object({ views: z.array(viewInfo) }),
    async run(_input, { caller }) {
      const names = new Map((await services.users.list()).map(({ id, name }) => [id, name]));
      return {
        views: views.visibleTo(caller).map((view) => ({
          view_id: view.id,
          name: view.name,
          shared: view.shared,
          owner: { user_id: view.ownerId, name: names.get(view.ownerId) ?? REMOVED_PERSON },
          tiles: views.shownTiles(view),
        })),
      };
    },
  }),

  view_remove: defineTool({
    ...forPeople,
    name: "view_remove",
    description: "Remove a view, and end its share links. An admin may remove any of the team's.",
    effect: "write",
    input: z.strictObject({ view_id: anId }),
    output: z.object({}),
    subject: ({ view_id }) => ({ view: views.find(view_id)?.name }),
    async run({ view_id }, { caller }) {
      if (views.get(view_id, caller).ownerId !== caller.user_id)
        dispatcher.authorise(caller, { role: "admin" });
      await views.removeWhere(({ id }) => id === view_id);
      return {};
    },
  }),
});
