/** Loaded by the Explorer's worker thread. */
import { basename, dirname, join } from "node:path";
import compare from "semver/functions/compare";
import valid from "semver/functions/valid";
import { messageOf } from "../../kernel/errors";
import type { Disk, IdeReader } from "../explorer/plugin";
import { peekObject } from "./json";
import { isExtension } from "./locate";
import { type Extension, pointsUsedBy, readExtension } from "./manifest";
import { productAt } from "./product";
import { disabledIds, listedFolders } from "./profile";

interface Candidate {
  path: string;
  isBundled: boolean;
  /** On disk, but not in the default profile. */
  isUnlisted?: boolean;
}

export const read: IdeReader = async (path, scan, folders) => {
  const { disk } = scan;
  if (!(await disk.isDirectory(path))) throw new Error("It is no longer there.");
  const warnings: string[] = [];
  const product = await productAt(path, disk, folders);
  const candidates: Candidate[] = [];
  if (product) {
    if (!product.userExtensions) {
      warnings.push(
        "product.json is broken or has no dataFolderName, so the user's extensions are left out.",
      );
    }
    candidates.push(...(await candidatesIn(join(path, "extensions"), true, disk, warnings)));
    if (product.userExtensions)
      candidates.push(...(await candidatesIn(product.userExtensions, false, disk, warnings)));
  } else if (await isExtension(path, disk)) {
    candidates.push({ path, isBundled: false });
  } else {
    const isBundled =
      basename(path) === "extensions" && (await disk.isFile(join(dirname(path), "product.json")));
    candidates.push(...(await candidatesIn(path, isBundled, disk, warnings)));
  }

  const chosen = new Map<string, Extension & Candidate>();
  await scan.each(candidates, async (candidate) => {
    const extension = { ...candidate, ...(await readExtension(candidate.path, candidate.isBundled, scan)) };
    const id = extension.plugin.id.toLowerCase();
    const rival = chosen.get(id);
    if (!rival || outranks(extension, rival)) chosen.set(id, extension);
    if (rival && isTwin(extension, rival)) (rival.plugin.duplicates ??= []).push(extension.path);
  });

  const disabled = product?.stateFile ? await disabledIds(product.stateFile, disk, warnings) : undefined;
  const plugins = [...chosen.values()].map(({ plugin, isUnlisted }) => {
    if (isUnlisted)
      plugin.warnings.push("It is not in extensions.json, so the default profile does not load it.");
    if (isUnlisted || disabled?.has(plugin.id)) plugin.state = "disabled";
    return plugin;
  });
  return { plugins, warnings, implied_points: pointsUsedBy(plugins), ids_ignore_case: true };
};

async function candidatesIn(
  folder: string,
  isBundled: boolean,
  disk: Disk,
  warnings: string[],
): Promise<Candidate[]> {
  const listed = isBundled ? undefined : await listedFolders(folder, disk, warnings);
  const marks = Object.entries(await peekObject(join(folder, ".obsolete"), disk));
  const obsolete = new Set(marks.filter(([, isMarked]) => isMarked).map(([key]) => key.toLowerCase()));
  const present = await disk.list(folder).catch((error: unknown) => {
    warnings.push(`${folder} cannot be read: ${messageOf(error)}.`);
    return [];
  });

  const candidates: Candidate[] = [];
  for (const path of new Set([...present, ...(listed ?? [])])) {
    const name = basename(path).toLowerCase();
    if (name === "node_modules" || obsolete.has(name)) continue;
    if (await disk.isFile(join(path, "package.json"))) {
      candidates.push({ path, isBundled, isUnlisted: listed && !listed.has(path) });
    } else if (listed?.has(path)) {
      warnings.push(`extensions.json lists ${path}, which holds no package.json.`);
    }
  }
  return candidates;
}

/** Between two copies: listed, then readable, then newer, then built in, then made for this platform. */
function outranks(extension: Extension & Candidate, rival: Extension & Candidate): boolean {
  const prefer = (has: (copy: Extension & Candidate) => boolean): number =>
    Number(has(extension)) - Number(has(rival));
  const versionOf = ({ plugin }: Extension): string => valid(plugin.version) ?? "0.0.0";
  const order =
    prefer(({ isUnlisted }) => !isUnlisted) ||
    prefer(({ plugin }) => plugin.state !== "failed") ||
    compare(versionOf(extension), versionOf(rival)) ||
    prefer(({ isBundled }) => isBundled) ||
    prefer(({ targetPlatform }) => targetPlatform === `${process.platform}-${process.arch}`);
  return order > 0;
}

/** Old versions lie beside new ones as a matter of course. Only copies that nothing tells apart are a fault. */
function isTwin(extension: Extension & Candidate, rival: Extension & Candidate): boolean {
  return (
    extension.targetPlatform === rival.targetPlatform &&
    !outranks(extension, rival) &&
    !outranks(rival, extension)
  );
}
