import type { Command } from "commander";
import { isMoving } from "../../shared/service-states";
import type { ServiceInfo } from "../plugins/stacks/schemas";
import { Client } from "./client";
import { collect, defineCommand, homeOf, parseNumber, sharedEnvironment } from "./command";
import { asPlainText } from "./print";
import { ensureServer } from "./ensure-server";
import { showProgress } from "./stack-progress";

interface UpFlags {
  file?: string[];
  namespace?: string[];
  wait: boolean;
  timeout: number;
}

function isDown(service: ServiceInfo): boolean {
  return Boolean(service.crash_loop) || isMoving(service) || ["failed", "skipped"].includes(service.state);
}

function warn(warnings: string[]): void {
  for (const warning of warnings) console.error(asPlainText(`Warning: ${warning}`));
}

export function upCommand(): Command {
  return defineCommand("up", "Start a stack, and show its progress until every service is up.", [
    ["up", "the stack file in this directory"],
    ["up api", "one service, and what it depends on"],
    ["up -f Procfile --no-wait", "another file, without waiting"],
  ])
    .argument("[service...]", "only these, and what they depend on")
    .option(
      "-f, --file <file>",
      "the stack file; repeat it for overrides (default: the one found here)",
      collect,
    )
    .option("-n, --namespace <name>", "only the services in this namespace; may be repeated", collect)
    .option("--no-wait", "return at once")
    .option("--timeout <seconds>", "how long to wait", parseNumber, 300)
    .action(async (services: string[], flags: UpFlags, command: Command) => {
      const home = homeOf(command);
      await ensureServer(home);
      const client = new Client(home, { project: process.cwd() });
      const [file = ".", ...overrides] = flags.file ?? [];
      const request = {
        file,
        overrides: overrides.length > 0 ? overrides : undefined,
        services,
        namespaces: flags.namespace,
      };
      const started = await client.call("stack_up", { ...request, environment: sharedEnvironment() });
      warn(started.warnings);

      const awaited = { stack_id: started.stack_id, services, wait: true, max_wait_seconds: flags.timeout };
      const settling = flags.wait ? client.call("stack_status", awaited) : Promise.resolve(started);
      const stack = await showProgress(client, started, settling);
      warn(stack.warnings.filter((warning) => !started.warnings.includes(warning)));
      if (stack.pending)
        console.error(
          "Some services still run as they were started, though the file or a variable has changed. Restart them.",
        );
      const down = flags.wait ? stack.services.filter(isDown).map(({ name }) => name) : [];
      if (down.length > 0)
        throw new Error(
          asPlainText(`Not up: ${down.join(", ")}. \`porthole logs NAME\` shows a service's output.`),
        );
      if (process.stderr.isTTY)
        console.error("`porthole open` shows it in the dashboard, and `porthole down` stops it.");
    });
}
