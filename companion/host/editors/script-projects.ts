import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Inquiry } from "./inquiry";
import { type Membership, projectsIn } from "./script-config";
import { SCRIPT_FILE } from "./tsserver";
import { MAX_FOLDERS, type WorkspaceFiles } from "./workspace-files";

/** The editor keeps about fifty files that have no tab, and each project takes memory. */
const MAX_PROJECTS = 8;
const MAX_LOOSE_FILES = 25;
const MAX_FILES_READ = 5000;
const CONFIG_FILE = /^[jt]sconfig\.json$/;

interface Layout {
  /** The members of each. The one that is surest to be a member comes first. */
  projects: string[][];
  /** The scripts that no project takes in. */
  loose: Set<string>;
}

/** TypeScript searches only the projects of the files that are loaded. This finds the files to load. */
export class ScriptProjects {
  #layout?: { revision: number; found: Promise<Layout> };
  #starter?: Promise<string>;

  constructor(
    private readonly files: WorkspaceFiles,
    private readonly storagePath: string,
  ) {}

  /** Where there are too many, it takes those in which `word` occurs. */
  async filesToSearch(word: RegExp, inquiry: Inquiry): Promise<string[]> {
    const { projects, loose } = await this.#current();
    if (this.files.isPartial)
      inquiry.warn(
        `The workspace is large, and only its first ${MAX_FOLDERS} folders were searched for projects.`,
      );
    let reads = 0;
    const mentions = async (path: string): Promise<boolean> => {
      inquiry.requireWanted();
      return (reads += 1) <= MAX_FILES_READ && word.test(await this.files.textOf(path));
    };
    const oneOfEach = async (groups: string[][], max: number, what: string): Promise<string[]> => {
      if (groups.length <= max) return groups.flatMap((group) => group.slice(0, 1));
      const chosen: string[] = [];
      for (const group of groups)
        if (chosen.length <= max) chosen.push(...(await firstThat(mentions, group)));
      if (chosen.length > max || reads > MAX_FILES_READ)
        inquiry.warn(`The workspace has ${groups.length} ${what}, and not all of them were searched.`);
      return chosen.slice(0, max);
    };
    const alone = Array.from(loose, (path) => [path]);
    return [
      ...(await oneOfEach(projects, MAX_PROJECTS, "TypeScript projects")),
      ...(await oneOfEach(alone, MAX_LOOSE_FILES, "scripts that no tsconfig.json or jsconfig.json takes in")),
    ];
  }

  /**
   * The syntax-only server goes on answering until a project with a config file has loaded, or a tab has been checked.
   * So scripts that have neither are loaded along with the one empty file of a project of our own.
   */
  async starterFor(paths: string[]): Promise<string[]> {
    const { loose } = await this.#current();
    if (paths.some((path) => this.files.paths.has(path) && !loose.has(path))) return [];
    this.#starter ??= writeEmptyProject(join(this.storagePath, "empty-project"));
    return this.#starter.then(
      (path) => [path],
      () => [],
    );
  }

  #current(): Promise<Layout> {
    const { revision, paths } = this.files;
    if (this.#layout?.revision !== revision) this.#layout = { revision, found: layoutOf([...paths]) };
    return this.#layout.found;
  }
}

type Projects = { takes: Membership; members: string[] }[];

async function layoutOf(paths: string[]): Promise<Layout> {
  const byFolder = new Map<string, Projects>();
  for (const config of paths.filter((path) => CONFIG_FILE.test(basename(path)))) {
    const projects = (await projectsIn(config)).map((takes) => ({ takes, members: [] }));
    byFolder.set(dirname(config), [...(byFolder.get(dirname(config)) ?? []), ...projects]);
  }
  const loose = new Set<string>();
  for (const path of paths.filter((one) => SCRIPT_FILE.test(one))) {
    const project = nearest(byFolder, path)?.find(({ takes }) => takes(path));
    if (project) project.members.push(path);
    else loose.add(path);
  }
  // A config may inherit a narrower `include` or an `exclude`, and these seldom leave out what is in src.
  const projects = [...byFolder].flatMap(([folder, own]) =>
    own.map(({ members }) => {
      const surest = members.findIndex((path) => path.startsWith(join(folder, "src/")));
      return [...members.splice(Math.max(0, surest), 1), ...members];
    }),
  );
  return { projects: projects.filter((members) => members.length > 0), loose };
}

function nearest(byFolder: Map<string, Projects>, path: string): Projects | undefined {
  const folder = dirname(path);
  return folder === path ? undefined : (byFolder.get(folder) ?? nearest(byFolder, folder));
}

async function firstThat(isWanted: (path: string) => Promise<boolean>, paths: string[]): Promise<string[]> {
  for (const path of paths) if (await isWanted(path)) return [path];
  return [];
}

async function writeEmptyProject(folder: string): Promise<string> {
  const config = { files: ["empty.ts"], compilerOptions: { lib: ["es5"], types: [] } };
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "tsconfig.json"), JSON.stringify(config));
  await writeFile(join(folder, "empty.ts"), "");
  return join(folder, "empty.ts");
}
