import { readKernelFile } from "./kernel-files";
import { isWithin } from "./paths";

export interface Mount {
  id: string;
  parentId: string;
  /** The same for each mount of one file system, btrfs's subvolumes included. */
  device: string;
  /** The part of the file system that is mounted. */
  root: string;
  path: string;
  type: string;
  source: string;
  /** Those of the mount, and those of the file system. */
  options: string[];
}

/** Empty where there is no /proc. `systemRoot` is the folder that holds `proc` and `sys`. */
export function readMounts(systemRoot = ""): Mount[] {
  const lines = readKernelFile(`${systemRoot}/proc/self/mountinfo`).split("\n").filter(Boolean);
  return lines.map((line) => {
    const fields = line.split(" ").map(unescaped);
    const [id = "", parentId = "", device = "", root = "", path = "", own = ""] = fields;
    const [type = "", source = "", shared = ""] = fields.slice(fields.indexOf("-", 6) + 1);
    return { id, parentId, device, root, path, type, source, options: `${own},${shared}`.split(",") };
  });
}

/** Whether its path leads to it. Another may have been mounted on it, or on a folder above it. */
export function isReachable(mount: Mount, mounts: Mount[]): boolean {
  const onTheWay = mounts.filter(({ path }) => isWithin(mount.path, path));
  const isTop = ({ id, parentId }: Mount): boolean =>
    id === parentId || !onTheWay.some((each) => each.id === parentId);
  let reached: Mount | undefined;
  for (let next = onTheWay.filter(isTop); next.length > 0;) {
    const nearest = next.reduce((best, each) => (each.path.length <= best.path.length ? each : best));
    next = onTheWay.filter((each) => each.parentId === nearest.id && each !== nearest);
    reached = nearest;
  }
  return reached === mount;
}

function unescaped(field: string): string {
  return field.replaceAll(/\\([0-7]{3})/g, (_, octal: string) =>
    String.fromCodePoint(Number.parseInt(octal, 8)),
  );
}
