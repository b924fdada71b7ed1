import type { Plugin } from "../../kernel/plugin";
import { bundlePath, VERSION } from "../../store/installation";
import {
  Disk,
  explorerPlugin,
  type IdeLocation,
  ideSourcesPoint,
  type TopicFinder,
} from "../explorer/plugin";
import type { Services } from "../services";
import { discover, installAt, recognise } from "./locate";

export { constantPoolOf, POOL_COUNT_AT } from "./class-file";
export { extensionOf, serviceOf } from "./extensions";

/** The reader of jars is loaded only once someone asks for topics. */
export const findTopics: TopicFinder = async (...search) => (await import("./topics")).topicsIn(...search);

/** Undefined unless `path` is the root of an IntelliJ-based IDE. */
export const findInstall = (path: string): Promise<IdeLocation | undefined> => installAt(path, new Disk());

export const intellijPlugin: Plugin<Services> = {
  id: "porthole.intellij",
  name: "IntelliJ source",
  version: VERSION,
  description: "Finds IntelliJ-based IDEs, and reads their plugins' descriptors from disk.",
  dependsOn: [explorerPlugin.id],
  activate(context) {
    const readerPath = bundlePath("intellij-reader");
    context.contribute(ideSourcesPoint, {
      kind: "intellij",
      discover,
      installAt,
      recognise,
      readerPath,
      findTopics,
    });
  },
};
