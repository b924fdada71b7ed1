import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { type ProcessEntry, readProc } from "./process-table";

export interface Traffic {
  received: number;
  sent: number;
}

/** Bytes since boot. Undefined where there is no /proc. */
export function networkTraffic(): Traffic | undefined {
  const interfaces = [...readProc("net/dev").matchAll(/^ *([^\s:]+): *(\d.*)$/gm)].map(
    ([, name, counts = ""]) => {
      const fields = counts.split(/ +/);
      return { name, received: Number(fields[0]), sent: Number(fields[8]) };
    },
  );
  if (interfaces.length === 0) return undefined;
  // Bridges and tunnels carry the same bytes again. A container, though, has only such interfaces.
  const devices = interfaces.filter(({ name }) => existsSync(`/sys/class/net/${name}/device`));
  const counted = devices.length > 0 ? devices : interfaces.filter(({ name }) => name !== "lo");
  return {
    received: counted.reduce((sum, { received }) => sum + received, 0),
    sent: counted.reduce((sum, { sent }) => sum + sent, 0),
  };
}

/** Resident memory, with each shared page divided among those who share it. It is slow to read. */
export async function proportionalBytes({ pid, residentBytes }: ProcessEntry): Promise<number> {
  const rollup = await readFile(`/proc/${pid}/smaps_rollup`, "utf8").catch(() => "");
  const kibibytes = /^Pss: +(\d+)/m.exec(rollup)?.[1];
  return kibibytes === undefined ? residentBytes : Number(kibibytes) * 1024;
}
