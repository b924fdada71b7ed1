import type { Plugin } from "../../kernel/plugin";
import { subjectKindsPoint } from "../../kernel/subjects";
import { VERSION } from "../../store/installation";
import type { Services } from "../services";
import { Catalogue } from "./catalogue";
import { ideSubjects } from "./ide-subjects";
import { portholeSource } from "./porthole-source";
import { explorerSettings } from "./settings";
import { ideSourcesPoint } from "./source";
import { dashboardTools } from "./tools/dashboard";
import { ideTools } from "./tools/ides";
import { pluginTools } from "./tools/plugins";
import { pointTools } from "./tools/points";
import { serviceTools } from "./tools/services";
import { topicTools } from "./tools/topics";
import { Topics } from "./topics";

export type { IdeEvent } from "./catalogue";
export { Disk } from "./disk";
export type * from "./model";
export {
  type IdeLocation,
  type IdeReader,
  ideSourcesPoint,
  type LiveSource,
  type Scan,
  type TopicFinder,
  type UserFolders,
} from "./source";

const explorerTools = (catalogue: Catalogue, topics: Topics) => ({
  ...ideTools(catalogue),
  ...pluginTools(catalogue, topics),
  ...pointTools(catalogue),
  ...serviceTools(catalogue),
  ...topicTools(catalogue, topics),
  ...dashboardTools(catalogue, topics),
});

export type ExplorerTools = ReturnType<typeof explorerTools>;

export const explorerPlugin: Plugin<Services> = {
  id: "porthole.explorer",
  name: "Platform Explorer",
  version: VERSION,
  description: "Answers questions about the plugins and extension points of Porthole and of the box's IDEs.",
  points: [ideSourcesPoint],
  settings: explorerSettings,
  toolsets: [{ name: "arch" }, { name: "explorer", on_request: "an IDE's raw descriptors" }],
  activate(context) {
    context.contribute(ideSourcesPoint, portholeSource(context));
    const stopping = new AbortController();
    context.onRelease(() => stopping.abort());
    const catalogue = new Catalogue(context);
    context.contribute(subjectKindsPoint, ideSubjects(catalogue));
    context.contributeTools(explorerTools(catalogue, new Topics(stopping.signal)));
  },
};
