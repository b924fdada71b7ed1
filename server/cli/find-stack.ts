import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { folderOf } from "../plugins/stacks/definition";
import type { StackInfo } from "../plugins/stacks/schemas";
import { isWithin } from "../system/paths";
import type { Client } from "./client";
import { placeOf, realOnBox } from "./place";

export const FILE_OPTION = ["-f, --file <file>", "only this file's stack, wherever it is"] as const;

/** The stack of a file or, without one, those of the nearest folder of this project that has any. */
export async function findStacks(client: Client, file?: string): Promise<StackInfo[]> {
  const { stacks } = await client.call("stack_list", {});
  if (file !== undefined) {
    const target = await storedPathOf(client, file);
    const folder = await realOnBox(client, target);
    return stacks.filter((stack) => stack.file === target || folderOf(stack.file) === folder);
  }
  const place = await placeOf(client);
  const folders = stacks.map((stack) => folderOf(stack.file));
  const [nearest] = folders
    .filter((folder) => isWithin(place.directory, folder) && place.isOfProject(folder))
    .toSorted((a, b) => b.length - a.length);
  return stacks.filter((stack) => folderOf(stack.file) === nearest);
}

export async function noStackError(client: Client, file?: string): Promise<Error> {
  const place = file === undefined ? (await placeOf(client)).directory : await storedPathOf(client, file);
  const hint = client.isRemote ? " --project names another directory of the box." : "";
  return new Error(`No stack has been brought up from ${place}. \`porthole up\` starts one.${hint}`);
}

/** A stack may still be running after its folder has been deleted. */
async function storedPathOf(client: Client, file: string): Promise<string> {
  const path = isAbsolute(file) ? resolve(file) : resolve("/", (await placeOf(client)).directory, file);
  return join(await realOnBox(client, dirname(path)), basename(path));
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

export async function noServiceError(
  client: Client,
  stacks: StackInfo[],
  word: string,
  file?: string,
): Promise<Error> {
  if (stacks.length === 0) return noStackError(client, file);
  return new Error(`There is no service "${word}" here. \`porthole status\` lists them.`);
}
