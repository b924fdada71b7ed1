import { setMaxListeners } from "node:events";
import { z } from "zod";
import type { Porthole, Plugin as PublicPlugin } from "../../../examples/plugins/porthole";
import type { ExtensionPoint, Release } from "../../kernel/extensions";
import type { Plugin, PluginContext } from "../../kernel/plugin";
import { toolsPoint } from "../../kernel/points";
import { validate } from "../../kernel/validate";
import type { Services } from "../services";
import { adaptTool, aFunction } from "./adapt-tool";
import { type Load, outsidePlugins } from "./crashes";

const BUILT_IN_PREFIX = "porthole.";
/** The other built-in topics may change from one release to the next. */
const PUBLIC_TOPICS = ["process.changed"];

const pluginShape = z.object({
  name: z.string().min(1).optional(),
  version: z.string().default("0.0.0"),
  description: z.string().default(""),
  dependsOn: z.array(z.string()).default([]),
  points: z
    .array(z.strictObject({ name: z.string().regex(/^[\w.-]+$/), description: z.string().default("") }))
    .default([]),
  activate: aFunction,
});

interface Contribution {
  name: string;
  value: unknown;
}

const pointOf = (id: string, description = ""): ExtensionPoint<Contribution> => ({
  id,
  description,
  nameOf: ({ name }) => name,
});

/** Stands for a plugin whose code has not run: it is disabled, or could not be imported. */
export function placeholder(id: string, failure?: unknown): Plugin<Services> {
  return { id, name: id, version: "", description: "", activate: () => Promise.reject(failure) };
}

/** A module's default export as the kernel needs it. */
export function adaptPlugin(id: string, exported: unknown, load: Load): Plugin<Services> {
  const {
    name = id,
    points,
    dependsOn,
    version,
    description,
  } = validate(pluginShape, exported, "default export");
  const builtIn = dependsOn.find((dependency) => dependency.startsWith(BUILT_IN_PREFIX));
  if (builtIn) throw new Error(`Take ${builtIn} out of dependsOn. Reach built-in features with callTool.`);
  return {
    id,
    name,
    version,
    description,
    dependsOn,
    points: points.map((point) => pointOf(`${id}.${point.name}`, point.description)),
    activate(context) {
      if (load.problem !== undefined) throw new Error(load.problem);
      const porthole = publicApi(id, dependsOn, context, load);
      return load.run(() => (exported as PublicPlugin).activate(porthole));
    },
  };
}

function publicApi(id: string, dependsOn: string[], context: PluginContext<Services>, load: Load): Porthole {
  const lifetime = new AbortController();
  setMaxListeners(0, lifetime.signal);
  context.onRelease(() => lifetime.abort());
  const owner = { pluginId: id, dispatcher: context.dispatcher, stopped: lifetime.signal, load };

  const reachable = (pointId: string): ExtensionPoint<Contribution> => {
    const declarer = context.registry.points().find(({ point }) => point.id === pointId)?.pluginId;
    if (declarer && [id, ...dependsOn].includes(declarer)) return pointOf(pointId);
    throw new Error(`Neither this plugin nor one in its dependsOn declares the point ${pointId}.`);
  };
  const unawaited = (register: () => Release): (() => void) => {
    const release = outsidePlugins(register);
    return () => void outsidePlugins(release);
  };

  return {
    addTool: (tool) => unawaited(() => context.contribute(toolsPoint, adaptTool(tool, owner))),
    contribute: (pointId, name, value) =>
      unawaited(() =>
        context.contribute(reachable(pointId), { name: validate(z.string(), name, "name"), value }),
      ),
    extensionsOf: <Value>(pointId: string) =>
      context.extensionsOf(reachable(pointId)).map(({ value }) => value as Value),
    use: <Api>(pluginId: string) => context.use(placeholder(pluginId)) as Api,
    on: <Data>(topic: string, listener: (data: Data) => unknown) =>
      unawaited(() =>
        context.subscribe(PUBLIC_TOPICS.includes(topic) ? topic : `plugin:${topic}`, async ({ data }) => {
          try {
            await load.run(() => listener(structuredClone(data) as Data));
          } catch (error) {
            load.crash(error);
          }
        }),
      ),
    // The prefix keeps a plugin named "process" from posing as the built-in one.
    emit: (name, data) =>
      outsidePlugins(() =>
        context.publish({
          type: `plugin:${id}.${name}`,
          resource: { type: "plugin", id },
          data: structuredClone(data),
        }),
      ),
    onRelease: (release) => context.onRelease(async () => void (await load.run(release))),
    log: (message) => outsidePlugins(() => context.log.info({}, message)),
  };
}
