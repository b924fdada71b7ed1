import { stat, statfs } from "node:fs/promises";
import { isReachable, type Mount } from "./mounts";

const PATIENCE_MS = 5000;
/** A call that hangs keeps one of the four threads in which Node does all work on files. */
const MAX_HUNG_CALLS = 2;
/** Two mounts are not read at the same instant. */
const SAME_SPACE = 0.01;

export interface Space {
  totalBytes: number;
  usedBytes: number;
  freeBytes: number;
}

export type DiskSpace = Space & { path: string };
type Volume = DiskSpace & { mount?: Mount };

/** Finds the root, and one mount point of each other local disk that can be written to. */
export class DiskReader {
  readonly #hung = new Set<string>();

  constructor(
    private readonly spaceAt = spaceOfFolder,
    private readonly patienceMs = PATIENCE_MS,
  ) {}

  async read(mounts: Mount[]): Promise<DiskSpace[]> {
    const root = mounts.find((mount) => mount.path === "/" && isReachable(mount, mounts));
    const others = mounts
      .filter((mount) => mount.path !== "/" && isWritableDisk(mount) && isReachable(mount, mounts))
      .toSorted((a, b) => Number(b.root === "/") - Number(a.root === "/") || a.path.length - b.path.length);

    const disks: Volume[] = [];
    const devices = new Set<string | undefined>();
    for (const mount of [root, ...others]) {
      if (devices.has(mount?.device)) continue;
      const path = mount?.path ?? "/";
      const space = await this.#ask(path);
      if (space === "hung") devices.add(mount?.device);
      // A root that is a read-only image is always full, and that means nothing.
      else if (space && !(mount?.options.includes("ro") && space.freeBytes === 0)) {
        devices.add(mount?.device);
        addVolume(disks, { path, mount, ...space });
      }
    }
    return disks.map(({ mount: _mount, ...disk }) => disk);
  }

  /** A path that does not answer is not asked again until it has. */
  #ask(path: string): Promise<Space | "hung" | undefined> {
    if (this.#hung.has(path) || this.#hung.size >= MAX_HUNG_CALLS) return Promise.resolve("hung");
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.#hung.add(path);
        resolve("hung");
      }, this.patienceMs);
      void this.spaceAt(path)
        .then(resolve, () => resolve(undefined))
        .finally(() => {
          clearTimeout(timer);
          this.#hung.delete(path);
        });
    });
  }
}

/** Network mounts are not among them, and so are never touched. */
function isWritableDisk({ type, source, options }: Mount): boolean {
  const isLocal =
    ["zfs", "bcachefs"].includes(type) || (source.startsWith("/dev/") && !/^fuse(\.|$)/.test(type));
  return isLocal && !options.includes("ro");
}

function addVolume(disks: Volume[], volume: Volume): void {
  const alike = disks.filter(
    ({ freeBytes }) => Math.abs(freeBytes - volume.freeBytes) <= freeBytes * SAME_SPACE,
  );
  // An overlay gives the figures of the disk under it, which a container's volumes are often on too.
  if (alike.some(({ mount, totalBytes }) => mount?.type === "overlay" && totalBytes === volume.totalBytes))
    return;
  // Each dataset tells only of its own files, but of all the pool's free space, unless it has a quota.
  const pool = alike.find((disk) => poolOf(disk) !== undefined && poolOf(disk) === poolOf(volume));
  if (!pool) return void disks.push(volume);
  pool.usedBytes += volume.usedBytes;
  pool.totalBytes += volume.usedBytes;
}

function poolOf({ mount }: Volume): string | undefined {
  return mount?.type === "zfs" ? mount.source.split("/")[0] : undefined;
}

/** Undefined for a single file that is mounted, as Docker does with /etc/hosts. */
async function spaceOfFolder(path: string): Promise<Space | undefined> {
  if (!(await stat(path)).isDirectory()) return undefined;
  const { bsize, blocks, bfree, bavail } = await statfs(path);
  if (blocks === 0) return undefined;
  return { totalBytes: blocks * bsize, usedBytes: (blocks - bfree) * bsize, freeBytes: bavail * bsize };
}
