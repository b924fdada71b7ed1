import type { Command } from "commander";
import { describeProject, stackTitle } from "../../shared/project-label";
import { describeService } from "../../shared/service-states";
import type { ServiceInfo, StackInfo } from "../plugins/stacks/schemas";
import { withTypedFlags } from "./advice";
import type { Client } from "./client";
import { type ExplainedStack, printCauses, withCauses } from "./causes";
import { defineCommand } from "./command";
import { connect } from "./connect";
import { FILE_OPTION, findStacks, noServiceError, noStackError, servicesNamed } from "./find-stack";
import { printServiceLinks } from "./preview-links";
import { asPlainText, type Cell, printJson, printTable, shortId } from "./print";
import { describeEdit, describeGone, noteOn, toneOf, warn } from "./stack-progress";

const HEADINGS = ["SERVICE", "STATE", "RESTARTS", "RUN", "NOTE"];

interface StatusFlags {
  file?: string;
  all?: boolean;
  json?: boolean;
}

export function statusCommand(): Command {
  return defineCommand(
    "status",
    "Show each service of this directory's stacks, and why it waits or failed.",
    [
      ["status", "this directory's stacks, or all if it has none"],
      ["status api --json", "one service, for a script"],
    ],
  )
    .argument("[service...]", "only these")
    .option(...FILE_OPTION)
    .option("-a, --all", "every stack on the box")
    .option("--json", "print JSON")
    .action(async (words: string[], { file, all, json }: StatusFlags, command: Command) => {
      const client = connect(command);
      const near = all ? [] : await findStacks(client, file);
      if (file !== undefined && near.length === 0) throw await noStackError(client, file);
      const found = near.length > 0 ? near : (await client.call("stack_list", {})).stacks;
      const chosen = words.length > 0 ? await narrowed(client, found, words) : found;
      const stacks = await Promise.all(chosen.map((stack) => withCauses(client, stack)));
      if (json) return printJson({ stacks });
      if (stacks.length === 0)
        console.log(withTypedFlags("No stack has been brought up. Try `porthole up`."));
      else if (!all && near.length === 0)
        console.error("This directory has no stack, so these are from elsewhere.");
      for (const [place, stack] of stacks.entries()) {
        if (place > 0) console.log();
        printStack(stack);
        await printServiceLinks(client, stack);
      }
    });
}

async function narrowed(client: Client, stacks: StackInfo[], words: string[]): Promise<StackInfo[]> {
  const unknown = words.find((word) => stacks.every((stack) => servicesNamed(stack, word).length === 0));
  if (unknown !== undefined) throw await noServiceError(client, stacks, unknown);
  return stacks.flatMap((stack) => {
    const names = new Set(words.flatMap((word) => servicesNamed(stack, word)));
    return names.size > 0 ? { ...stack, services: stack.services.filter(({ name }) => names.has(name)) } : [];
  });
}

function printStack(stack: ExplainedStack): void {
  const { name, project_name = name } = stack;
  const title = name === project_name ? stackTitle(stack) : `${name} (${describeProject(stack)})`;
  console.log(asPlainText(`${title}: ${[stack.file, ...stack.overrides].join(" + ")}`));
  printTable([HEADINGS, ...stack.services.map(toRow)]);
  printCauses(stack);
  // A server from an earlier release tells no ports.
  const ports = Object.entries({ ...stack.ports }).map(([variable, port]) => `${variable} ${port}`);
  if (ports.length > 0) console.log(`Ports: ${ports.join(", ")}`);
  if (stack.folder_gone) return console.log(asPlainText(describeGone(stack)));
  warn(stack.warnings);
  const edit = stack.file_error ? `The edited file cannot be used. ${stack.file_error}` : describeEdit(stack);
  if (edit) console.log(asPlainText(edit));
}

function toRow(service: ServiceInfo): Cell[] {
  const { name, restarts, process_id = "-", command } = service;
  return [
    name,
    { text: describeService(service), tone: toneOf(service) },
    String(restarts),
    shortId(process_id),
    noteOn(service) || { text: command, tone: "dim" },
  ];
}
