import { areOfOneProject } from "../system/project";
import type { Client } from "./client";

/** The directory on the box in which a command looks for runs and stacks. */
export interface Place {
  directory: string;
  isOfProject(folder: string): boolean;
}

export async function placeOf(client: Client): Promise<Place> {
  if (!client.isRemote) {
    const directory = client.options.project ?? process.cwd();
    return { directory, isOfProject: (folder) => areOfOneProject(folder, directory) };
  }
  const directory = client.options.project ?? (await client.call("whoami", {})).project;
  // Only the box's files could tell a subfolder from another checkout, and a wrong guess stops the wrong run.
  return { directory, isOfProject: (folder) => folder === directory };
}
