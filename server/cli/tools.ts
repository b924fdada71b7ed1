import type { Command } from "commander";
import { PortholeError } from "../kernel/errors";
import type { ToolDescription } from "../kernel/tool";
import { defineCommand } from "./command";
import { connect } from "./connect";
import { printJson, printTable } from "./print";

export function toolsCommand(): Command {
  return defineCommand("tools", "List the tools that `porthole call` can call, or describe one.", [
    ["tools", "each tool on a line"],
    ["tools launch_process", "its input and output, as JSON Schema"],
  ])
    .argument("[tool]", "a tool's name")
    .option("--json", "print JSON")
    .action(async (name: string | undefined, { json }: { json?: boolean }, command: Command) => {
      const { tools } = (await connect(command).get("/api/tools")) as { tools: ToolDescription[] };
      if (name !== undefined) {
        const tool = tools.find((candidate) => candidate.name === name);
        if (tool) return printJson(tool);
        throw new PortholeError("not_found", `There is no tool named "${name}". See \`porthole tools\`.`);
      }
      if (json) return printJson({ tools });
      printTable([
        ["NAME", "TOOLSET", "DOES"],
        ...tools.map((tool) => [tool.name, tool.toolset, tool.description]),
      ]);
    });
}
