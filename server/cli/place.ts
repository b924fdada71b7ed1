import { unlessNotFound } from "../kernel/errors";
import { realAsFarAsItExists } from "../system/paths";
import { type Place, placeAt } from "../system/project";
import type { Client } from "./client";

export async function placeOf(client: Client): Promise<Place> {
  if (!client.isRemote) return placeAt(client.options.project ?? process.cwd());
  const given = client.options.project ?? (await client.call("whoami", {})).project;
  const directory = await realOnBox(client, given);
  // Only the box's files could tell a subfolder from another checkout, and a wrong guess stops the wrong run.
  return { directory, isOfProject: (folder) => folder === directory || folder === given };
}

/** With its links resolved, as a stack's folder is stored. */
export async function realOnBox(client: Client, directory: string): Promise<string> {
  if (!client.isRemote) return realAsFarAsItExists(directory);
  // The team plugin may be disabled.
  const answer = await client.with({ project: directory }).call("whoami", {}).catch(unlessNotFound);
  return answer?.real_project ?? directory;
}
