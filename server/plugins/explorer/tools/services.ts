import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { Catalogue } from "../catalogue";
import { AREAS, type ListenerInfo, listenerInfo, type ServiceInfo, serviceInfo } from "../schemas";
import {
  containing,
  exactNameHint,
  exactPluginHint,
  ideId,
  optionalPaging,
  optionalText,
  page,
  paging,
  QUERY,
  total,
} from "./common";

const serviceList = z.object({ services: z.array(serviceInfo), total });
const listenerList = z.object({ listeners: z.array(listenerInfo), total });

const scope = {
  ide_id: ideId,
  area: z.enum([...AREAS, "all"]).default("all"),
  provided_by_plugin: optionalText,
};

function isInScope(
  row: ServiceInfo | ListenerInfo,
  wanted: { area: string; provided_by_plugin?: string },
): boolean {
  const { area, provided_by_plugin: pluginId } = wanted;
  return (area === "all" || area === row.area) && (!pluginId || pluginId === row.provided_by_plugin_id);
}

export const serviceTools = (catalogue: Catalogue) => ({
  services_list: defineTool({
    ...QUERY,
    name: "services_list",
    description: "List the services that an IDE's plugins declare.",
    input: z.strictObject({
      ...scope,
      interface_contains: optionalText,
      implementation_contains: optionalText,
      include_light_instantiated: z
        .boolean()
        .default(false)
        .describe("Adds the @Service classes that a running IntelliJ has created so far."),
      ...paging(500),
    }),
    output: serviceList,
    forModels: { whyEmpty: ({ provided_by_plugin }) => [exactPluginHint(provided_by_plugin)] },
    async run(input) {
      const matchesInterface = containing(input.interface_contains);
      const matchesImplementation = containing(input.implementation_contains);
      const index = await catalogue.index(input.ide_id);
      const all = input.include_light_instantiated
        ? index.services.concat(index.lightServices)
        : index.services;
      const services = all.filter(
        (service) =>
          isInScope(service, input) &&
          matchesInterface(interfaceOf(service)) &&
          matchesImplementation(service.implementation_class),
      );
      return { services: page(services, input), total: services.length };
    },
  }),
  services_find: defineTool({
    ...QUERY,
    name: "services_find",
    description: "Find services by the exact name of their interface or implementation class.",
    input: z.strictObject({
      ide_id: ideId,
      target: z.string(),
      target_kind: z.enum(["auto", "interface", "implementation"]).default("auto"),
      ...optionalPaging,
    }),
    output: serviceList,
    forModels: { whyEmpty: () => exactNameHint("interface_contains of services_list") },
    async run({ ide_id, target, target_kind, ...window }) {
      const index = await catalogue.index(ide_id);
      const services = index.services
        .concat(index.lightServices)
        .filter(
          (service) =>
            (target_kind !== "implementation" && interfaceOf(service) === target) ||
            (target_kind !== "interface" && service.implementation_class === target),
        );
      return { services: page(services, window), total: services.length };
    },
  }),
  events_list_listeners: defineTool({
    ...QUERY,
    name: "events_list_listeners",
    description: "List the event listeners that an IDE's plugins declare.",
    input: z.strictObject({
      ...scope,
      topic_contains: optionalText,
      listener_contains: optionalText,
      ...paging(500),
    }),
    output: listenerList,
    forModels: { whyEmpty: ({ provided_by_plugin }) => [exactPluginHint(provided_by_plugin)] },
    async run(input) {
      const matchesTopic = containing(input.topic_contains);
      const matchesListener = containing(input.listener_contains);
      const listeners = (await catalogue.index(input.ide_id)).listeners.filter(
        (listener) =>
          isInScope(listener, input) &&
          matchesTopic(listener.topic_class) &&
          matchesListener(listener.listener_class),
      );
      return { listeners: page(listeners, input), total: listeners.length };
    },
  }),
  events_find_listeners_of_topic: defineTool({
    ...QUERY,
    name: "events_find_listeners_of_topic",
    description: "Find the listeners of a topic, by its exact class name.",
    input: z.strictObject({ ide_id: ideId, topic_class: z.string(), ...optionalPaging }),
    output: listenerList,
    forModels: { whyEmpty: () => exactNameHint("topic_contains of events_list_listeners") },
    async run(input) {
      const { listeners: all } = await catalogue.index(input.ide_id);
      const listeners = all.filter(({ topic_class }) => topic_class === input.topic_class);
      return { listeners: page(listeners, input), total: listeners.length };
    },
  }),
});

/** A service with no interface is asked for by its own class. */
function interfaceOf(service: ServiceInfo): string {
  return service.interface_class ?? service.implementation_class;
}
