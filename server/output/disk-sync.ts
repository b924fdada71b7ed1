/** Has the system write files through to the disk, one at a time, on a thread that no output waits for. */
import { open } from "node:fs/promises";
import pLimit from "p-limit";

const SYNC_INTERVAL_MS = 2000;

type OnFailure = (error: Error) => void;

const changed = new Map<string, OnFailure | undefined>();
let timer: NodeJS.Timeout | undefined;
const inTurn = pLimit(1);

/** For a file that was written to, or a folder that has a new entry. */
export function syncSoon(path: string, onFailure?: OnFailure): void {
  changed.set(path, onFailure);
  timer ??= setTimeout(() => void syncNow().then(() => restartTimer()), SYNC_INTERVAL_MS).unref();
}

/** Does at once what is due under a folder, or everywhere. It resolves when that and all earlier work is done. */
export function syncNow(folder = ""): Promise<void> {
  for (const [path, onFailure] of changed) {
    if (!path.startsWith(folder)) continue;
    changed.delete(path);
    void inTurn(() => sync(path, onFailure));
  }
  return inTurn(() => {});
}

/** Only after a round has ended, so that rounds cannot pile up on a slow disk. */
function restartTimer(): void {
  timer = undefined;
  const [next] = changed;
  if (next) syncSoon(...next);
}

async function sync(path: string, onFailure: OnFailure | undefined): Promise<void> {
  try {
    const file = await open(path, "r");
    await file.datasync().finally(() => file.close());
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EMFILE") syncSoon(path, onFailure);
    // Retention may have removed it, and some file systems cannot sync a folder.
    else if (code !== "ENOENT" && code !== "EINVAL") onFailure?.(error as Error);
  }
}
