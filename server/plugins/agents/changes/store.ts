import { createHash } from "node:crypto";
import { copyFileSync, existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PortholeError } from "../../../kernel/errors";
import { unlessMissing } from "../files";
import { paced } from "./paced";

const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };

export const hashOf = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

/**
 * One chat's copies of files, named by their hashes, and its records. `work/` has what the next comparison needs,
 * and can be made again. `kept/` has both sides of each change, for as long as the chat lasts.
 */
export class ChangeStore {
  constructor(private readonly folder: string) {}

  /** Holds nothing. Git wants a repository even to list files. */
  get emptyRepository(): string {
    return join(this.folder, "work", "git");
  }

  async prepare(): Promise<void> {
    for (const name of ["objects", "refs"]) await mkdir(join(this.emptyRepository, name), PRIVATE_FOLDER);
    await writeFile(join(this.emptyRepository, "HEAD"), "ref: refs/heads/none\n", { mode: PRIVATE_FILE });
  }

  /** Returns the hash. */
  copy(bytes: Buffer): string {
    const hash = hashOf(bytes);
    const path = join(this.folder, "work", hash);
    try {
      if (!existsSync(path)) writeFileSync(path, bytes, { mode: PRIVATE_FILE });
    } catch (error) {
      rmSync(path, { force: true });
      throw error;
    }
    return hash;
  }

  async keep(hashes: string[]): Promise<void> {
    await mkdir(join(this.folder, "kept"), PRIVATE_FOLDER);
    await paced(hashes, (hash) => {
      const [from, to] = [join(this.folder, "work", hash), join(this.folder, "kept", hash)];
      try {
        if (!existsSync(to)) linkSync(from, to);
      } catch {
        // Some file systems have no hard links.
        copyFileSync(from, to);
      }
    });
  }

  bytesOf(hash: string): Buffer {
    for (const place of ["kept", "work"]) {
      const path = join(this.folder, place, hash);
      const bytes = existsSync(path) && readFileSync(path);
      if (bytes && hashOf(bytes) === hash) return bytes;
    }
    throw new PortholeError("unavailable", `A file's copy in ${this.folder} is missing or damaged.`);
  }

  async read<Record>(name: string): Promise<Record | undefined> {
    const json = await readFile(join(this.folder, name), "utf8").catch(unlessMissing);
    return json === undefined ? undefined : (JSON.parse(json) as Record);
  }

  async write(name: string, record: { version: 1 }): Promise<void> {
    const path = join(this.folder, name);
    await mkdir(dirname(path), PRIVATE_FOLDER);
    await writeFile(`${path}.tmp`, JSON.stringify(record), {
      mode: PRIVATE_FILE,
      flush: !name.startsWith("work/"),
    });
    await rename(`${path}.tmp`, path);
  }

  remove(name: string): Promise<void> {
    return rm(join(this.folder, name), { recursive: true, force: true });
  }
}
