import { createHash } from "node:crypto";
import { basename } from "node:path";
import { append } from "../../../shared/groups";
import type { Listing } from "./ide";

/** From the path alone, so that links to an IDE outlast restarts and upgrades in place. */
export function idOf(path: string, extensionsPath?: string): string {
  const words = basename(path)
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ["ide"];
  const key = extensionsPath ? `${path}\0${extensionsPath}` : path;
  return `${words.join("-").slice(0, 32)}-${createHash("sha256").update(key).digest("hex").slice(0, 8)}`;
}

/**
 * Gives each pair of an install and an extensions folder that runs a row in `listings`. The first has the install's
 * own id, and a row keeps its id for as long as it runs. `previous` is the outcome of the last survey.
 */
export function placeRunning(
  running: Listing[],
  listings: Map<string, Listing>,
  previous: (id: string) => Listing | undefined,
): void {
  const byInstall = new Map<string, Listing[]>();
  for (const instance of running) append(byInstall, instance.path, instance);
  for (const [path, instances] of byInstall) {
    const ownId = idOf(path);
    const hasRowApart = (instance: Listing): boolean => !!previous(idOf(path, folderOf(instance)));
    const others = instances.filter((instance) => !hasRowApart(instance));
    const listed = listings.get(ownId);
    const first =
      others.find((instance) => folderOf(instance) === folderOf(previous(ownId))) ??
      others[0] ??
      // A path that was added means what runs from it.
      (listed?.origin === "added" ? instances[0] : undefined);
    if (first) listings.set(ownId, { ...first, origin: listed?.origin ?? "found" });
    for (const instance of instances) {
      const isApart = hasRowApart(instance) || folderOf(instance) !== folderOf(first);
      if (isApart) listings.set(idOf(path, folderOf(instance)), instance);
    }
  }
}

const folderOf = (listing?: Listing): string | undefined => listing?.folders?.extensionsPath;
