import { siteHostsPoint } from "../../access/sites";
import type { Resource } from "../../kernel/caller";
import type { Plugin } from "../../kernel/plugin";
import { httpRoutesPoint, socketRoutesPoint } from "../../kernel/points";
import type { CallContext } from "../../kernel/tool";
import { VERSION } from "../../store/installation";
import type { MonitorEvent } from "../monitor/plugin";
import { type ProcessEvent, processesPlugin, processResource } from "../processes/plugin";
import type { Services } from "../services";
import { type StackEvent, stacksPlugin } from "../stacks/plugin";
import { Addresses } from "./addresses";
import { AppSide } from "./app/app-side";
import { RequestLog } from "./app/request-log";
import type { Boxes } from "./boxes";
import { Door } from "./door/door";
import { forwardCheckRoute, forwardRoute } from "./forward";
import { Listeners } from "./listeners";
import type { Preview } from "./preview";
import { Previews } from "./previews";
import { type PreviewEvent, previewResource } from "./schemas";
import { previewSettings } from "./settings";
import { previewTools } from "./tools";

export type { Boxes, Visitor } from "./boxes";
export { type PreviewEvent, previewId, previewResource } from "./schemas";
export { previewSettings };
export type PreviewTools = ReturnType<typeof previewTools>;

export interface PreviewsApi {
  isOpen(id: string): boolean;
  /** Its name, as the caller has it. It throws if the preview has been closed. */
  nameOf(id: string, call: CallContext): string;
  /** On a hub: serves the previews of these boxes too. */
  serveFor(boxes: Boxes): void;
  /** On a box: says under which domain the hub serves them. */
  setHubDomain(domain: string | undefined): void;
}

export const previewsPlugin: Plugin<Services, PreviewsApi> = {
  id: "porthole.previews",
  name: "Previews",
  version: VERSION,
  description: "Serves the web apps of runs under origins of their own, and carries other ports to the CLI.",
  dependsOn: [processesPlugin.id, stacksPlugin.id],
  settings: previewSettings,
  toolsets: [{ name: "preview", on_request: "addresses at which people open a run's web app" }],
  async activate(context) {
    const { services, dispatcher, log } = context;
    const [processes, stacks] = [context.use(processesPlugin), context.use(stacksPlugin)];
    const announce = (type: PreviewEvent["type"], resource: Resource): void =>
      context.publish({ type, resource, audience: { role: "operator" }, data: null } satisfies PreviewEvent);

    const listeners = new Listeners(processes, stacks);
    const onChange = ({ id, record, closed }: Preview): void => {
      announce("preview.changed", previewResource(id));
      // A port that stays open leads to no app.
      if (closed.aborted) door.ownPorts.close(record.name).catch(() => {});
    };
    const previews = new Previews(services.database, processes, stacks, listeners, onChange, log);
    const requests = new RequestLog((runId) => announce("preview.requested", processResource(runId)));
    const door = new Door(services, previews, new AppSide(previews, stacks, requests, dispatcher));
    const addresses = new Addresses(door, services.network);
    context.onRelease(() => previews.release());

    context.subscribe<ProcessEvent>("process.changed", ({ resource }) => previews.onRunChange(resource.id));
    context.subscribe<ProcessEvent>("process.removed", ({ resource }) => previews.onRunRemoved(resource.id));
    context.subscribe<MonitorEvent & { type: "process.metrics" }>(
      "process.metrics",
      async ({ resource, data }) => {
        const ofRun = previews.all().filter(({ record }) => record.run?.id === resource.id);
        await Promise.all(ofRun.map((preview) => preview.notePorts(data.ports)));
      },
    );
    context.subscribe<StackEvent>("stack.changed", ({ resource }) => {
      for (const preview of previews.ofStack(resource.id)) preview.lookAgain();
    });
    context.subscribe<StackEvent>("stack.removed", async ({ resource }) => {
      for (const preview of previews.ofStack(resource.id)) await previews.close(preview);
    });
    await previews.load();

    const parts = { previews, processes, listeners, door, addresses, requests, dispatcher };
    context.contributeTools(previewTools({ ...parts, credentials: services.credentials }));
    context.contribute(siteHostsPoint, door);
    context.contribute(httpRoutesPoint, forwardCheckRoute(parts));
    context.contribute(socketRoutesPoint, forwardRoute(parts));
    return {
      isOpen: (id) => previews.find(id) !== undefined,
      nameOf: (id, call) => addresses.nameOf(previews.get(id), call),
      serveFor: (boxes) => void (door.boxes = boxes),
      setHubDomain: (domain) => void (addresses.hubDomain = domain),
    };
  },
};
