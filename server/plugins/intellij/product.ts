import { join, resolve } from "node:path";
import { z } from "zod";
import { messageOf } from "../../kernel/errors";
import type { Disk } from "../explorer/plugin";

const text = z.string().optional().catch(undefined);
const texts = z.array(z.string()).catch([]);

/** Each field stands alone, so that a new layout loses only what it has changed. */
const productInfo = z.object({
  name: text,
  version: text,
  buildNumber: text,
  dataDirectoryName: text,
  productVendor: text,
  bundledPlugins: texts,
  modules: texts,
  layout: z.array(z.object({ name: z.string(), kind: z.string() })).catch([]),
  launch: z.array(z.object({ additionalJvmArguments: texts })).catch([]),
});

export type Product = z.infer<typeof productInfo>;

/** How an install is set up for the account that Porthole runs as. */
export interface Setup {
  /** Java's system properties. */
  properties: Map<string, string>;
  userPlugins?: string;
  disabledIds: Set<string>;
}

async function firstFile(root: string, name: string, disk: Disk): Promise<string | undefined> {
  for (const path of [join(root, name), join(root, "Resources", name)])
    if (await disk.isFile(path)) return path;
  return undefined;
}

export async function isInstall(root: string, disk: Disk): Promise<boolean> {
  if (await firstFile(root, "product-info.json", disk)) return true;
  // Older installs have no product-info.json.
  return (
    !!(await firstFile(root, "build.txt", disk)) &&
    (await disk.isDirectory(join(root, "plugins"))) &&
    disk.isDirectory(join(root, "lib"))
  );
}

export async function readProduct(root: string, disk: Disk, warnings: string[]): Promise<Product> {
  const path = await firstFile(root, "product-info.json", disk);
  try {
    if (path) return productInfo.parse(JSON.parse((await disk.readText(path)) ?? ""));
  } catch (error) {
    const problem = error instanceof z.ZodError ? "it is not a JSON object" : messageOf(error);
    warnings.push(`product-info.json cannot be read, so the user's plugins are left out: ${problem}.`);
  }
  const build = await firstFile(root, "build.txt", disk);
  const buildNumber =
    build && (await disk.readText(build).catch(() => ""))?.match(/\d+(\.(\d+|SNAPSHOT))+/)?.[0];
  return productInfo.parse({ buildNumber, version: buildNumber });
}

export async function readSetup(
  root: string,
  product: Product,
  disk: Disk,
  warnings: string[],
): Promise<Setup> {
  const linesOf = async (path: string | undefined): Promise<string[]> => {
    try {
      return (
        (path ? await disk.readText(path) : undefined)?.split(/[\r\n]+/).map((line) => line.trim()) ?? []
      );
    } catch (error) {
      warnings.push(`${path} is ignored: ${messageOf(error)}.`);
      return [];
    }
  };
  const properties = new Map<string, string>();
  const variables = new Map([
    ["user.home", disk.home],
    ["idea.home.path", root],
  ]);
  // As in the IDE, the first to set a property wins.
  const adopt = (lines: string[]): void => {
    for (const line of lines) {
      const [, key, value = ""] = /^([\w.-]+)\s*[=:]\s*(.*)$/.exec(line) ?? [];
      if (key && !properties.has(key)) properties.set(key, value.replaceAll(/\\(.)/g, "$1"));
    }
  };
  const pathIn = (key: string): string | undefined => {
    const value = properties.get(key)?.replace(/^~(?=\/)/, "${user.home}");
    const expand = (whole: string, name: string): string => variables.get(name) ?? whole;
    return value && resolve(root, value.replaceAll(/\$\{([\w.]+)\}/g, expand));
  };

  const launchArguments = product.launch[0]?.additionalJvmArguments ?? [];
  adopt(launchArguments.filter((argument) => argument.startsWith("-D")).map((argument) => argument.slice(2)));
  const vendor = properties.get("idea.vendor.name") ?? product.productVendor ?? "JetBrains";
  const selector = product.dataDirectoryName ?? properties.get("idea.paths.selector");
  const usualConfig = selector && join(disk.configHome, vendor, selector);
  adopt(await linesOf(usualConfig && join(usualConfig, "idea.properties")));
  adopt(await linesOf(join(disk.home, "idea.properties")));
  adopt(await linesOf(join(root, "bin", "idea.properties")));

  const movedConfig = pathIn("idea.config.path");
  const config = movedConfig ?? usualConfig;
  if (config) variables.set("idea.config.path", config);
  const usualPlugins =
    selector && join(disk.dataHome, vendor, selector, process.platform === "darwin" ? "plugins" : "");
  const movedPlugins = pathIn("idea.plugins.path");
  if (movedPlugins && !(await disk.isDirectory(movedPlugins))) {
    warnings.push(`idea.plugins.path is ${movedPlugins}, which is not a folder.`);
  }
  return {
    properties,
    userPlugins: movedPlugins ?? (movedConfig ? join(movedConfig, "plugins") : usualPlugins),
    disabledIds: new Set(await linesOf(config && join(config, "disabled_plugins.txt"))),
  };
}
