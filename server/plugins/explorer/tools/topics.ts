import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { Catalogue } from "../catalogue";
import { topicInfo } from "../schemas";
import type { Topics } from "../topics";
import { containing, ideId, optionalText, page, paging, QUERY, total } from "./common";

export const topicTools = (catalogue: Catalogue, finder: Topics) => ({
  events_list_topics: defineTool({
    ...QUERY,
    name: "events_list_topics",
    description:
      "List the message bus topics of an IntelliJ-based IDE, running or not, by searching its plugins' " +
      "class files. A first search of a large IDE takes several calls, and warnings then says so.",
    input: z.strictObject({
      ide_id: ideId,
      provided_by_plugin: optionalText.describe("Searches this plugin alone, bundled or not."),
      declaring_class_contains: optionalText,
      listener_contains: optionalText,
      include_bundled: z.boolean().default(false),
      ...paging(500),
    }),
    output: z.object({ topics: z.array(topicInfo), total, warnings: z.array(z.string()) }),
    forModels: {
      whyEmpty: ({ include_bundled, provided_by_plugin }) => [
        !include_bundled &&
          !provided_by_plugin &&
          "Bundled plugins are left out, unless include_bundled is true.",
      ],
    },
    async run(input) {
      const ide = await catalogue.ide(input.ide_id);
      const index = await ide.index();
      const plugins = input.provided_by_plugin
        ? [index.plugin(input.provided_by_plugin)]
        : index.plugins.filter(({ info }) => input.include_bundled || !info.is_bundled);
      const { topics: all, warnings } = await finder.of(plugins, ide.findTopics);
      const matchesClass = containing(input.declaring_class_contains);
      const matchesListener = containing(input.listener_contains);
      const topics = all.filter(
        (topic) => matchesClass(topic.declaring_class_name) && matchesListener(topic.listener_class_name),
      );
      return { topics: page(topics, input), total: topics.length, warnings };
    },
  }),
});
