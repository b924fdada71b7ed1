import type { Command } from "commander";
import { defineCommand } from "./command";
import { connect } from "./connect";

export function mcpCommand(): Command {
  return defineCommand("mcp", "Serve MCP over stdio, starting the server if it is not running.", [
    ["mcp", "as the command of an MCP client"],
    ["mcp --toolsets process,ui", "list other tools"],
  ])
    .option("--toolsets <list>", 'the toolsets to list, with commas, or "all"')
    .action(async (flags: { toolsets?: string }, command: Command) => {
      const { bridgeStdio } = await import("./mcp-bridge");
      await bridgeStdio(connect(command), flags.toolsets);
    });
}
