import type { Plugin, PluginContext } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { type PreviewEvent, previewsPlugin } from "../previews/plugin";
import { type ProcessEvent, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { type TeamEvent, teamPlugin } from "../team/plugin";
import { type ViewEvent, viewResource } from "./schemas";
import { shareTools } from "./share-tools";
import { Shares } from "./shares";
import { viewTools } from "./view-tools";
import { Views } from "./views";

export { shareInfo, type ViewEvent } from "./schemas";

const sharingTools = (shares: Shares, views: Views, context: PluginContext<Services>) => ({
  ...viewTools(views, context),
  ...shareTools(shares, views, context),
});

export type SharingTools = ReturnType<typeof sharingTools>;

export const sharingPlugin: Plugin<Services> = {
  id: "porthole.sharing",
  name: "Sharing",
  version: VERSION,
  description: "Saved views, and links to runs, views and previews.",
  dependsOn: [processesPlugin.id, teamPlugin.id, previewsPlugin.id],
  async activate(context) {
    const { database, credentials, users } = context.services;
    const processes = context.use(processesPlugin);
    const views = new Views(database, processes, (id, change) => {
      shares.onViewChange(id, change);
      context.publish({
        type: "view.changed",
        resource: viewResource(id),
        audience: { role: "viewer" },
        data: null,
      } satisfies ViewEvent);
    });
    const shares = new Shares(credentials, views, context.use(previewsPlugin));

    // This hears of a new run before any dashboard does, so a link's scope has it in time.
    context.subscribe<ProcessEvent>("process.changed", ({ resource }) => {
      const run = processes.live(resource.id);
      if (run) views.follow(run);
    });
    context.subscribe<TeamEvent>("user.changed", async ({ resource: { id } }) => {
      if (!(await users.list()).some((user) => user.id === id))
        await views.removeWhere(({ ownerId, shared }) => ownerId === id && !shared);
    });
    await views.load();
    context.subscribe<PreviewEvent>("preview.changed", () => shares.endOrphans());
    shares.applyAll();
    context.contributeTools(sharingTools(shares, views, context));
  },
};
