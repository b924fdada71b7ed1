import { z } from "zod";
import type { Can } from "../../../kernel/caller";
import { defineTool } from "../../../kernel/tool";
import { folderField, folderFilter } from "../folder-filter";
import type { Processes } from "../processes";
import { processInfo, processResource, projectFields } from "../schemas";

export const listProcesses = (processes: Processes, can: Can) =>
  defineTool({
    name: "list_processes",
    description:
      "List the processes that people and agents run through Porthole, newest first. " +
      "Look here before starting a server that may already be running.",
    toolset: "process",
    effect: "read",
    role: "viewer",
    withinScope: true,
    // Only those who may launch can put text in it, and they have the server's account.
    compressible: true,
    input: z.strictObject({
      include_terminated: z.boolean().default(false).describe("Include runs of which nothing is left alive."),
      max_results: z.int().min(1).max(1000).default(100),
      cursor: z
        .string()
        .regex(/^\d{1,15}$/, "expected the next_cursor of an earlier page")
        .optional()
        .describe("The next_cursor of the page before."),
      query: z
        .string()
        .max(200)
        .optional()
        .describe("Text in the name, command, directory, branch, owner or id."),
      ...projectFields,
      folder: folderField,
      only: z
        .enum(["ended", "failed", "pinned"])
        .optional()
        .describe("Only past runs, those that went wrong, or pinned ones."),
    }),
    output: z.object({ processes: z.array(processInfo), next_cursor: z.string().optional() }),
    forModels: {
      whyEmpty: ({ query, include_terminated, only }) => [
        query && !include_terminated && !only && "Past runs are left out, unless include_terminated is true.",
      ],
    },
    async run({ folder, ...input }, { caller, project }) {
      // Narrowed in the query too, so that not even a cursor tells of other runs.
      const ids = caller.scope?.map(({ id }) => id);
      const isWantedFolder = folderFilter(project, folder);
      const { processes: listed, next_cursor } = await processes.list({
        ...input,
        ids,
        caller,
        isWantedFolder,
      });
      const visible = listed.filter(({ process_id }) =>
        can(caller, { role: "viewer" }, processResource(process_id)),
      );
      return { processes: visible, next_cursor };
    },
  });
