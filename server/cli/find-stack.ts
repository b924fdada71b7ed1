import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { folderOf } from "../plugins/stacks/definition";
import type { StackInfo } from "../plugins/stacks/schemas";
import { isWithin } from "../system/paths";
import type { Client } from "./client";
import { areOfOneProject } from "./project";

export const FILE_OPTION = ["-f, --file <file>", "only this file's stack, wherever it is"] as const;

/** The stack of a file or, without one, those of the nearest folder of this project that has any. */
export async function findStacks(client: Client, file?: string): Promise<StackInfo[]> {
  const { stacks } = await client.call("stack_list", {});
  if (file !== undefined) {
    const target = storedPathOf(file);
    return stacks.filter((stack) => stack.file === target || folderOf(stack.file) === target);
  }
  const here = process.cwd();
  const folders = stacks.map((stack) => folderOf(stack.file));
  const [nearest] = folders
    .filter((folder) => isWithin(here, folder) && areOfOneProject(folder, here))
    .toSorted((a, b) => b.length - a.length);
  return stacks.filter((stack) => folderOf(stack.file) === nearest);
}

export function noStackError(file?: string): Error {
  const place = file === undefined ? process.cwd() : storedPathOf(file);
  return new Error(`No stack has been brought up from ${place}. \`porthole up\` starts one.`);
}

/** A stack may still be running after its folder has been deleted. */
function storedPathOf(file: string): string {
  return existsSync(dirname(file)) ? join(realpathSync(dirname(file)), basename(file)) : resolve(file);
}

/** The names of the services that a word means: one service, or all of its replicas. */
export function servicesNamed({ services, changes = [] }: StackInfo, word: string): string[] {
  const known = services.filter(({ name, group }) => name === word || group === word).map(({ name }) => name);
  return known.length > 0 || !changes.some(({ service }) => service === word) ? known : [word];
}

/** Which of the stacks has a service. Where several do, it is the one in which that is going. */
export function stackWith(stacks: StackInfo[], word: string): StackInfo | undefined {
  const having = stacks.filter((stack) => servicesNamed(stack, word).length > 0);
  const wanted = having.filter(({ stopped }) => !stopped);
  const [only, ...others] = wanted.length > 0 ? wanted : having;
  if (others.length === 0) return only;
  const files = having.map(({ file }) => file).join(" and ");
  throw new Error(`"${word}" is a service of ${files}. Choose one with --file.`);
}

export function noServiceError(stacks: StackInfo[], word: string, file?: string): Error {
  if (stacks.length === 0) return noStackError(file);
  return new Error(`There is no service "${word}" here. \`porthole status\` lists them.`);
}
