import { lstat, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { messageOf } from "../../kernel/errors";
import type { Disk, TopicFinder, TopicModel } from "../explorer/plugin";
import { classFilesIn } from "./archive";
import { staticFieldsOf } from "./class-file";
import { isJar } from "./locate";

const TOPIC_TYPE = "Lcom/intellij/util/messages/Topic;";
const MAX_CLASS_BYTES = 8 * 2 ** 20;
const MAX_TOPICS = 10_000;
const MAX_WARNINGS = 50;
const MAX_FOLDER_DEPTH = 32;
/** The search shares the server's thread, and lets other work in this often. */
const SLICE_MS = 5;

/** Finds the static fields of type Topic in a plugin's class files. It reads bytes, and runs none of them. */
export const topicsIn: TopicFinder = async (path, disk, shouldStop) => {
  const topics = new Map<string, TopicModel>();
  const warnings = new Set<string>();
  let sliceEnd = 0;
  for (const root of await rootsOf(path, disk, warnings)) {
    const warn = (error: unknown): void => {
      if (warnings.size < MAX_WARNINGS)
        warnings.add(`${basename(root)} is not read in full: ${messageOf(error)}.`);
    };
    try {
      for await (const bytes of isJar(root)
        ? classFilesIn(root, MAX_CLASS_BYTES)
        : looseClasses(root, disk)) {
        for (const topic of topicsOf(bytes, warn)) topics.set(topic.id, topic);
        if (topics.size > MAX_TOPICS) throw new Error(`the plugin has more than ${MAX_TOPICS} topics`);
        if (performance.now() < sliceEnd) continue;
        await setImmediate();
        if (shouldStop()) break;
        sliceEnd = performance.now() + SLICE_MS;
      }
    } catch (error) {
      warn(error);
    }
    if (shouldStop()) break;
  }
  const sorted = [...topics.values()].toSorted((a, b) => a.id.localeCompare(b.id));
  return { topics: sorted.slice(0, MAX_TOPICS), warnings: [...warnings] };
};

/** Its jars, and its folder of classes. The core's path is its lib folder itself. */
async function rootsOf(path: string, disk: Disk, warnings: Set<string>): Promise<string[]> {
  if (await disk.isFile(path)) {
    if (!isJar(path)) warnings.add("The jars inside a zip are not searched. Unpack it, and add the folder.");
    return [path].filter(isJar);
  }
  const folders = ["", "modules", "lib", "lib/modules"].map((folder) => disk.below(join(path, folder), 1));
  const roots = [join(path, "classes")];
  for (const jar of (await Promise.all(folders)).flat().filter(isJar))
    if (await disk.isFile(jar)) roots.push(jar);
  return roots;
}

async function* looseClasses(folder: string, disk: Disk, depth = 0): AsyncGenerator<Buffer> {
  for (const path of await disk.below(folder, 1)) {
    // A link may lead out of the plugin.
    const stats = await lstat(path);
    if (stats.isDirectory() && depth < MAX_FOLDER_DEPTH) yield* looseClasses(path, disk, depth + 1);
    const isClass = stats.isFile() && path.endsWith(".class") && stats.size <= MAX_CLASS_BYTES;
    if (isClass && (await disk.isFile(path))) yield await readFile(path);
  }
}

function topicsOf(bytes: Buffer, warn: (error: unknown) => void): TopicModel[] {
  if (!bytes.includes(TOPIC_TYPE)) return [];
  try {
    const { className, fields } = staticFieldsOf(bytes);
    const declaring_class_name = className.replaceAll("/", ".");
    return fields
      .filter(({ type }) => type === TOPIC_TYPE)
      .map(({ name, signature = "" }) => ({
        id: `${declaring_class_name}.${name}`,
        declaring_class_name,
        field_name: name,
        listener_class_name: /^[^<]+<[+-]?L([^<;]+)/.exec(signature)?.[1]?.replaceAll("/", ".") ?? "",
        on_companion: className.endsWith("$Companion"),
      }));
  } catch {
    warn(new Error("a class file is damaged"));
    return [];
  }
}
