import { createInterface } from "node:readline";
import type { Command } from "commander";
import { withTypedFlags } from "./advice";
import type { Client } from "./client";
import { collect, defineCommand } from "./command";
import { connectOrStart } from "./connect";
import { asPlainText } from "./print";
import { awaitServices, type WaitFlags, withWaitOptions } from "./stack-progress";

interface UpFlags extends WaitFlags {
  file?: string[];
  namespace?: string[];
  env?: string;
}

export function upCommand(): Command {
  const up = defineCommand("up", "Start a stack, and show its progress until every service is up.", [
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
    .option("--env <name>", "use a pm2 file's env_NAME, until another is given; '' for none");
  return withWaitOptions(up).action(async (services: string[], flags: UpFlags, command: Command) => {
    await bringUp((await connectOrStart(command)).fromHere(), services, flags);
  });
}

export async function bringUp(client: Client, named: string[], flags: UpFlags): Promise<void> {
  const [file = ".", ...overrides] = flags.file ?? [];
  const source = {
    file,
    overrides: overrides.length > 0 ? overrides : undefined,
    environment: client.shellEnvironment(),
    env_name: flags.env,
  };
  const mayAsk = named.length === 0 && process.stdin.isTTY && process.stderr.isTTY;
  const found = mayAsk ? await client.call("stack_inspect", source) : undefined;
  const choices = found?.needs_choice ? found.services.filter(({ disabled }) => !disabled) : [];
  const services = choices.length > 0 ? [await askWhich(choices.map(({ name }) => name))] : named;

  const started = await client.call("stack_up", { ...source, services, namespaces: flags.namespace });
  await awaitServices(client, started, services, flags);
  if (process.stderr.isTTY)
    console.error(withTypedFlags("`porthole open` shows it in the dashboard, and `porthole down` stops it."));
}

async function askWhich(names: string[]): Promise<string> {
  console.error("The file has no default task.");
  for (const [place, name] of names.entries()) console.error(asPlainText(`  ${place + 1}  ${name}`));
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    prompt.once("close", () => resolve(""));
    prompt.question("Which shall run? ", resolve);
  });
  prompt.close();
  const chosen = names.find((name) => name === answer.trim()) ?? names[Number(answer) - 1];
  if (chosen === undefined) throw new Error("No task was chosen, so nothing was started.");
  return chosen;
}
