import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll } from "vitest";
import { ROOT } from "../support/porthole";

const INSTALL_TIMEOUT_MS = 480_000;

// `npm test` tells its children where the checkout is, and a git hook where its repository is.
const OUTER_TOOL_VARIABLE =
  /^(npm_config_(local_)?prefix|GIT_(DIR|WORK_TREE|INDEX_FILE)|NODE_ENV|NODE_PATH)$/;
const USER_ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !OUTER_TOOL_VARIABLE.test(name)),
);

export async function run(cwd: string, [program, ...args]: string[], PATH = process.env.PATH) {
  const options = { cwd, env: { ...USER_ENVIRONMENT, PATH }, timeout: INSTALL_TIMEOUT_MS };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** Packs the build that the other tests run. Its scripts are off, so that nothing rebuilds it under them. */
export async function packedTarball(scratch: string) {
  await run(ROOT, ["npm", "pack", "--ignore-scripts", "--pack-destination", scratch]);
  const tarball = readdirSync(scratch).find((name) => name.endsWith(".tgz"));
  return join(scratch, tarball);
}

/** As it is now, committed or not, with nothing built. */
export async function copyWorkTree(destination: string) {
  const listing = await run(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = listing.split("\0").filter((file) => file && existsSync(join(ROOT, file)));
  for (const file of files) cpSync(join(ROOT, file), join(destination, file));
}

export async function gitUrl(scratch: string) {
  const repository = join(scratch, "repository");
  await copyWorkTree(repository);

  const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
  const git = (...args: string[]) =>
    run(repository, ["git", ...settings.flatMap((setting) => ["-c", setting]), ...args]);
  await git("init");
  await git("add", "--all");
  await git("commit", "--no-verify", "--message", "The work tree");
  return `git+${pathToFileURL(repository).href}`;
}

export interface Way {
  source: (scratch: string) => Promise<string>;
  into: "the global prefix" | "a project";
  /** The npm beside it does the installing. */
  node?: string;
}

/** Installs Porthole as a user would, for the tests of a suite. */
export function installation({ source, into, node = process.execPath }: Way) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "porthole-install-")));
  const target = join(scratch, "target");
  const isGlobal = into === "the global prefix";
  const PATH = dirname(node) + delimiter + process.env.PATH;
  const cli = join(target, isGlobal ? "bin" : "node_modules/.bin", "porthole");

  beforeAll(async () => {
    mkdirSync(target);
    if (!isGlobal) writeFileSync(join(target, "package.json"), "{}");
    const flags = [
      ...(isGlobal ? ["--global", "--prefix", target] : []),
      "--prefer-offline",
      "--no-audit",
      "--no-fund",
    ];
    await run(target, ["npm", "install", ...flags, await source(scratch)], PATH);
  }, INSTALL_TIMEOUT_MS);
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));

  return {
    root: join(target, isGlobal ? "lib" : "", "node_modules", "porthole"),
    options: { cli, node, env: { NODE_PATH: "", PATH } },
    run: (...command: string[]) => run(scratch, command, PATH),
  };
}
