import { statSync } from "node:fs";
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { type Command, Option } from "commander";
import { ROLES } from "../kernel/caller";
import { PortholeError } from "../kernel/errors";
import type { ServerOptions } from "../main";
import type { FleetFlags } from "../plugins/fleet/settings";
import { withTypedFlags } from "./advice";
import { defineCommand, homeOf, parseCount } from "./command";

export const DEFAULT_PORT = 7680;
export const DEFAULT_HOST = "127.0.0.1";

export const parsePort = parseCount(0, 65_535);

interface ServeFlags extends FleetFlags {
  port: number;
  host: string;
  publicUrl?: string;
  tlsCert?: string;
  tlsKey?: string;
  project?: string;
  logLevel: string;
}

/** `createPages` stands in for the built dashboard, in development. */
export function serveCommand(createPages?: () => Promise<ServerOptions["pages"]>): Command {
  const levels = ["debug", "info", "warn", "error", "silent"];
  return defineCommand("serve", "Serve the dashboard, the HTTP API and MCP (the default command).", [
    ["serve --port 8000", "on another port"],
    ["serve --project ~/code/shop", "commands run there by default"],
    ["serve --public-url https://dev.example", "behind a reverse proxy"],
  ])
    .option("--port <number>", "the port; 0 takes a free one", parsePort, DEFAULT_PORT)
    .option("--host <address>", "the address to listen on", DEFAULT_HOST)
    .option("--public-url <url>", "where people reach it, such as a proxy; used in links")
    .option("--tls-cert <file>", "serve HTTPS with this PEM certificate chain")
    .option("--tls-key <file>", "and this PEM key")
    .option("--project <dir>", "where commands run by default (default: the current directory)")
    .option("--nats <url>", "join a fleet through this NATS server; separate several with commas")
    .option("--name <name>", "this box's name in the fleet")
    .option("--credentials <file>", "the file that `porthole fleet` wrote for this box")
    .option("--hub", "be the fleet's front: hold its users, and route their calls to the boxes")
    .addOption(
      new Option("--hub-role <role>", "the most that a hub's users may be here (default: admin)").choices(
        ROLES,
      ),
    )
    .addOption(
      new Option("--log-level <level>", "what goes to logs/server.log").choices(levels).default("info"),
    )
    .allowExcessArguments()
    .action(async (flags: ServeFlags, command: Command) => {
      const [stray] = command.args;
      if (stray)
        throw new PortholeError("invalid_input", `There is no command "${stray}". See \`porthole --help\`.`);
      const project = projectDirectory(flags.project);
      await serve({ ...flags, project, home: homeOf(command), pages: await createPages?.() });
    });
}

async function serve(options: Omit<ServerOptions, "onStopRequest" | "onNews">): Promise<void> {
  let onStopRequest = (): void => {};
  const farewell = new Promise<string>((resolveWith) => {
    // The pause lets the answer, and each viewer's last frames, get out first.
    onStopRequest = () =>
      setTimeout(() => resolveWith("Porthole has shut down, with all its processes."), 100);
    const leave = (): void =>
      resolveWith(
        withTypedFlags("The server has stopped. Processes keep running, and `porthole shutdown` stops them."),
      );
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, leave);
  });

  // It may be a file on a full disk, which must not end the server.
  process.stderr.on("error", () => {});
  const { startServer } = await import("../main");
  // By default V8 lets the heap reach four times its live size, and a resting server never gives that back.
  // With much less room than this, the buffers of a preview's download start a full collection every 25 MB.
  setFlagsFromString("--heap-growing-percent=70");
  const server = await startServer({ ...options, onStopRequest, onNews: console.warn });
  process.on("unhandledRejection", (error) =>
    server.log.error({ err: error }, "An operation failed unnoticed"),
  );
  for (const warning of server.warnings) console.warn(`Warning: ${warning}`);
  console.log(`Porthole is serving ${options.project}. Sign in with this link, which works once:\n`);
  console.log(`  ${server.signInUrl}\n`);

  const message = await farewell;
  await server.stop();
  console.log(message);
  process.exit(0);
}

function projectDirectory(typed = "."): string {
  const project = resolve(typed);
  if (statSync(project, { throwIfNoEntry: false })?.isDirectory()) return project;
  throw new PortholeError("invalid_input", `The project ${project} is not a directory. Check --project.`);
}
