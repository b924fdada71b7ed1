/** Loaded by the Explorer's worker thread. */
import { basename, join } from "node:path";
import { messageOf } from "../../kernel/errors";
import type { IdeModel, IdeReader, PluginModel, Scan } from "../explorer/plugin";
import { ClassPath } from "./class-path";
import { declarationsOf, identityOf } from "./declarations";
import { Descriptors, type Platform } from "./descriptors";
import { isPlugin, MAIN_DESCRIPTOR, pluginsIn } from "./locate";
import { isInstall, readProduct, readSetup } from "./product";
import { buildConflict, isNewer } from "./versions";

const CORE_ID = "com.intellij";

export const read: IdeReader = async (path, scan) => {
  const { disk } = scan;
  if (await isInstall(path, disk)) return readInstall(path, scan);
  if (!(await disk.isDirectory(path)) && !(await disk.isFile(path)))
    throw new Error("It is no longer there.");
  const collection = new Collection(scan, { properties: new Map() });
  const paths = (await isPlugin(path, disk)) ? [path] : await pluginsIn(path, disk);
  await scan.each(paths, (plugin) => collection.read(plugin, { isBundled: false }));
  return { plugins: [...collection.plugins.values()], warnings: collection.warnings };
};

async function readInstall(root: string, scan: Scan): Promise<IdeModel> {
  const { disk } = scan;
  const warnings: string[] = [];
  const product = await readProduct(root, disk, warnings);
  const { properties, userPlugins, disabledIds } = await readSetup(root, product, disk, warnings);
  const listed = (folder: string): Promise<string[]> =>
    pluginsIn(folder, disk).catch((error: unknown) => {
      warnings.push(`${folder} cannot be read: ${messageOf(error)}.`);
      return [];
    });
  const bundled = new Set(await listed(join(root, "plugins")));
  const paths = new Set([root, ...bundled, ...(userPlugins ? await listed(userPlugins) : [])]);

  const core = new ClassPath(scan);
  const build = properties.get("idea.plugins.compatible.build") ?? product.buildNumber;
  const ignoresBuilds = properties.get("idea.ignore.plugin.compatibility") === "true";
  const conflictOf = (plugin: PluginModel): string | undefined => {
    const isShipped = plugin.is_bundled && product.bundledPlugins.includes(plugin.id);
    return ignoresBuilds || isShipped ? undefined : buildConflict(plugin, build);
  };
  const collection = new Collection(scan, { classPath: core, properties }, conflictOf);
  try {
    await scan.each([...paths], (path) =>
      path === root
        ? collection.readCore(root, core)
        : collection.read(path, { isBundled: bundled.has(path) }),
    );
  } finally {
    core.close();
  }

  const { plugins } = collection;
  for (const plugin of plugins.values()) {
    if (disabledIds.has(plugin.id) && plugin.id !== CORE_ID) plugin.state = "disabled";
  }
  const absent = product.bundledPlugins.filter((id) => !plugins.has(id));
  if (absent.length > 0)
    warnings.push(`product-info.json lists plugins that were not found: ${absent.join(", ")}.`);
  const modules = product.layout.filter(({ kind }) => kind !== "plugin").map(({ name }) => name);
  return {
    plugins: [...plugins.values()],
    warnings: [...warnings, ...collection.warnings],
    provided_names: [...product.modules, ...modules],
  };
}

/** The plugins of one IDE, one to an id. */
class Collection {
  readonly plugins = new Map<string, PluginModel>();
  readonly warnings: string[] = [];

  constructor(
    private readonly scan: Scan,
    private readonly platform: Platform,
    private readonly conflictOf?: (plugin: PluginModel) => string | undefined,
  ) {}

  async readCore(root: string, classPath: ClassPath): Promise<void> {
    const prefix = this.platform.properties.get("idea.platform.prefix");
    const candidates = [
      ...(prefix ? [`META-INF/${prefix}Plugin.xml`] : []),
      MAIN_DESCRIPTOR,
      "META-INF/IdeaPlugin.xml",
    ];
    const core = blank(CORE_ID, join(root, "lib"), true);
    await this.#fill(core, classPath, candidates, () => classPath.addLibraries(root, "product"));
  }

  async read(path: string, { isBundled }: { isBundled: boolean }): Promise<void> {
    const classPath = new ClassPath(this.scan);
    try {
      const plugin = blank(basename(path), path, isBundled);
      await this.#fill(plugin, classPath, [MAIN_DESCRIPTOR], () => classPath.addPlugin(path));
    } finally {
      classPath.close();
    }
  }

  /** Whatever goes wrong is a warning on the plugin, which keeps its file's name if it has no id. */
  async #fill(
    plugin: PluginModel,
    classPath: ClassPath,
    mainFiles: string[],
    open: () => Promise<void>,
  ): Promise<void> {
    const descriptors = new Descriptors(classPath, this.platform, this.scan);
    try {
      await open();
      const mainFile = await findMain(classPath, mainFiles);
      if (!mainFile && classPath.warnings.length === 0) {
        this.warnings.push(`${plugin.path} holds no ${mainFiles[0]}, and is left out.`);
        return;
      }
      const parts = mainFile ? await descriptors.read(mainFile) : [];
      if (parts[0]) {
        const { id, name = plugin.name, ...identity } = identityOf(parts[0].root);
        if (!id) descriptors.warn(`${mainFile} has neither an <id> nor a <name>.`);
        Object.assign(plugin, identity, declarationsOf(id ?? plugin.id, parts), { name });
        if (id) Object.assign(plugin, { id, state: "declared" });
      }
    } catch (error) {
      descriptors.warn(`It cannot be read: ${messageOf(error)}.`);
    }
    for (const warning of classPath.warnings) descriptors.warn(warning);
    plugin.build_conflict = this.conflictOf?.(plugin);
    if (plugin.build_conflict) descriptors.warn(`It ${plugin.build_conflict}.`);
    this.#add({
      ...plugin,
      warnings: [...descriptors.warnings],
      descriptors: descriptors.sources,
      missing_files: [...descriptors.missingFiles],
    });
  }

  #add(plugin: PluginModel): void {
    const rival = this.plugins.get(plugin.id);
    const wins = !rival || isPreferred(plugin, rival);
    const [winner, loser] = wins ? [plugin, rival] : [rival, plugin];
    this.plugins.set(plugin.id, winner);
    // Replacing a bundled plugin is how it is updated, and no fault.
    if (!loser?.path || (loser.is_bundled && !winner.is_bundled)) return;
    winner.duplicates = [...(winner.duplicates ?? []), ...(loser.duplicates ?? []), loser.path];
    winner.warnings.push(`Another copy, in ${loser.path}, is left out.`);
  }
}

/** A copy that the IDE accepts beats one that it refuses. Otherwise the newer wins. */
function isPreferred(plugin: PluginModel, rival: PluginModel): boolean {
  const isRefused = ({ build_conflict, is_bundled }: PluginModel): boolean => !!build_conflict && !is_bundled;
  return isRefused(plugin) === isRefused(rival) ? isNewer(plugin, rival) : isRefused(rival);
}

async function findMain(classPath: ClassPath, candidates: string[]): Promise<string | undefined> {
  for (const file of candidates) if (await classPath.startAt(file)) return file;
  return undefined;
}

function blank(id: string, path: string, is_bundled: boolean): PluginModel {
  return {
    id,
    name: id,
    path,
    is_bundled,
    state: "failed",
    dependencies: [],
    points: [],
    extensions: [],
    warnings: [],
  };
}
