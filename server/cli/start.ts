import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { unlessNotFound } from "../kernel/errors";
import type { StackInfo } from "../plugins/stacks/schemas";
import type { Client } from "./client";
import { defineCommand, forEachNamed } from "./command";
import { connectOrStart } from "./connect";
import { findRun } from "./find-run";
import { FILE_OPTION, findStacks, noServiceError, servicesNamed, stackWith } from "./find-stack";
import { asPlainText } from "./print";
import { awaitServices, shownAlready, type WaitFlags, withWaitOptions } from "./stack-progress";
import { bringUp } from "./up";

interface StartFlags extends WaitFlags {
  file?: string;
}

export function startCommand(): Command {
  const start = defineCommand(
    "start",
    "Start stopped services or processes by name, or this directory's stack.",
    [
      ["start worker", "only that, with the variables that its stack came up with"],
      ["start", "all that is stopped or has failed"],
    ],
  )
    .argument("[name...]", "a service of this directory's stack, or a process that has ended")
    .option(...FILE_OPTION);
  return withWaitOptions(start).action(async (names: string[], flags: StartFlags, command: Command) => {
    const client = (await connectOrStart(command)).fromHere();
    const stacks = await findStacks(client, flags.file);
    const firstTime = (services: string[], file = flags.file): Promise<void> =>
      bringUp(client, services, { ...flags, file: file === undefined ? undefined : [file] });
    if (names.length === 0) return stacks.length > 0 ? startWhole(client, stacks, flags) : firstTime([]);

    const byStack = new Map<StackInfo | undefined, string[]>();
    for (const name of names) {
      const stack = stackWith(stacks, name);
      byStack.set(stack, [...(byStack.get(stack) ?? []), name]);
    }
    const unknown: string[] = [];
    await forEachNamed(byStack.get(undefined) ?? [], async (name) => {
      if (flags.file === undefined && (await startRun(client, name))) return;
      // `pm2 start` takes a file.
      if (isFile(client, name)) await firstTime([], name);
      else unknown.push(name);
    });
    if (unknown[0] !== undefined && stacks.length > 0) throw await noServiceError(client, stacks, unknown[0]);
    if (unknown.length > 0) await firstTime(unknown);
    for (const [stack, words] of byStack) if (stack) await startServices(client, stack, words, flags);
  });
}

/** A remote box's files cannot be seen from here, so there a file needs --file. */
function isFile({ isRemote, options }: Client, name: string): boolean {
  const path = resolve(options.project ?? "", name);
  return !isRemote && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

async function startWhole(client: Client, stacks: StackInfo[], flags: WaitFlags): Promise<void> {
  const startable = stacks.filter(({ needs_choice }) => !needs_choice);
  const [stack, ...others] = startable.length > 0 ? startable : stacks;
  if (!stack || others.length > 0)
    throw new Error(
      `This directory has the stacks ${stacks.map(({ file }) => file).join(" and ")}. Choose one with --file.`,
    );
  const started = await client.call("stack_control", { stack_id: stack.stack_id, action: "start" });
  await awaitServices(client, started, [], flags);
}

async function startServices(
  client: Client,
  stack: StackInfo,
  words: string[],
  flags: WaitFlags,
): Promise<void> {
  const names = words.flatMap((word) => servicesNamed(stack, word));
  const [shown, unstarted] = [shownAlready(stack), new Set(names)];
  let latest = stack;
  // A service is skipped for a dependency that is stopped, so that goes first.
  const start = async (service: string): Promise<void> => {
    if (!unstarted.delete(service)) return;
    for (const { name } of stack.services.find((one) => one.name === service)?.depends_on ?? [])
      await start(name);
    shown.delete(service);
    latest = await client.call("stack_control", { stack_id: stack.stack_id, service, action: "start" });
  };
  for (const name of names) await start(name);
  await awaitServices(client, latest, names, flags, shown);
}

/** False if there is no such run. */
async function startRun(client: Client, name: string): Promise<boolean> {
  const run = await findRun(client, name).catch(unlessNotFound);
  if (!run) return false;
  if (run.status === "RUNNING") console.log(asPlainText(`${name} is already running.`));
  else {
    const { process_id, reused } = await client.call("restart_process", { process_id: run.process_id });
    if (reused) console.error("A later run of that name is running, so nothing was started.");
    console.log(process_id);
  }
  return true;
}
