import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";

/** The folder `n` is `p${n % 50}/m${n}`, and its files are `0.ts` and so on. */
export async function fillTree(root: string, folders: number, filesInEach: number) {
  for (let n = 0; n < folders; n += 1) {
    const folder = join(root, `p${n % 50}`, `m${n}`);
    await mkdir(folder, { recursive: true });
    for (let file = 0; file < filesInEach; file += 1) writeFileSync(join(folder, `${file}.ts`), "");
  }
}

export function inotifyWatches(pid: number | undefined) {
  const infoOf = (descriptor: string) => {
    try {
      return readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, "utf8");
    } catch {
      // It has just been closed.
      return "";
    }
  };
  return (
    readdirSync(`/proc/${pid}/fdinfo`)
      .map(infoOf)
      .join("")
      .match(/^inotify /gm)?.length ?? 0
  );
}
