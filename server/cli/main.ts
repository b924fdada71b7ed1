import { Command } from "commander";
import { VERSION } from "../store/installation";
import { noteTypedCommand } from "./advice";
import { applyCommand } from "./apply";
import { attachCommand } from "./attach";
import { callCommand } from "./call";
import { listExamples, reportFailure } from "./command";
import { doctorCommand } from "./doctor";
import { downCommand } from "./down";
import { fleetCommand } from "./fleet";
import { forwardCommand } from "./forward";
import { killCommand } from "./kill";
import { logsCommand } from "./logs";
import { mcpCommand } from "./mcp";
import { openCommand } from "./open";
import { psCommand } from "./ps";
import { restartCommand } from "./restart";
import { runCommand } from "./run";
import { serveCommand } from "./serve";
import { serviceCommand } from "./service";
import { shutdownCommand } from "./shutdown";
import { startCommand } from "./start";
import { statusCommand } from "./status";
import { stopCommand } from "./stop";
import { withoutTarget, withServerOptions, withTargetOptions } from "./target";
import { toolsCommand } from "./tools";
import { upCommand } from "./up";

const EXAMPLES = listExamples([
  ["", "serve, and print a sign-in link"],
  ["run -d --name web npm start", "start a process and leave it running"],
  ["logs -f web", "follow its output"],
  ["up", "start this directory's stack"],
  ["ps --url https://box.example.com", "on another box, with the token in $PORTHOLE_TOKEN"],
  ["doctor", "find out why something does not work"],
]);

const program = new Command("porthole")
  .description("One window into a dev box, shared by a team and its coding agents.")
  .version(VERSION)
  .option("--home <dir>", "Porthole's home directory (default: $PORTHOLE_HOME or ~/.porthole)")
  .enablePositionalOptions()
  .hook("preAction", noteTypedCommand)
  .addHelpText("after", EXAMPLES)
  .addCommand(withoutTarget(serveCommand()), { isDefault: true });
withServerOptions(program);

const clients = [
  psCommand,
  runCommand,
  logsCommand,
  attachCommand,
  killCommand,
  restartCommand,
  upCommand,
  statusCommand,
  startCommand,
  stopCommand,
  applyCommand,
  downCommand,
  openCommand,
  forwardCommand,
  toolsCommand,
  callCommand,
  mcpCommand,
];
for (const command of clients) program.addCommand(withTargetOptions(command()));
for (const command of [fleetCommand, serviceCommand, doctorCommand, shutdownCommand])
  program.addCommand(withoutTarget(command()));

// A reader such as `head` may leave early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  reportFailure(error);
  process.exit(1);
}
