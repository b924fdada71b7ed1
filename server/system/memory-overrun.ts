import { MEGABYTE } from "../../shared/sizes";
import type { ProcessEntry } from "./process-table";
import { proportionalBytes } from "./resources";

export function isMemoryOverrun(cause: string): boolean {
  return /^It used \d+ MB of memory, over its limit/.test(cause);
}

/** Why a run that has these processes must be stopped, if it must. */
export async function memoryOverrun(
  members: readonly ProcessEntry[],
  limitMb: number,
): Promise<string | undefined> {
  const resident = members.reduce((sum, { residentBytes }) => sum + residentBytes, 0);
  if (resident <= limitMb * MEGABYTE) return undefined;
  // Forked workers share most of their pages, and no run is to be stopped for memory that is counted twice.
  let shares = 0;
  let largest = 0;
  for (const member of members) {
    shares += await proportionalBytes(member);
    largest = Math.max(largest, member.residentBytes);
  }
  // The shares are read after the sample, and what the run is told must agree with its chart.
  const usedMb = Math.min(resident, Math.max(shares, largest)) / MEGABYTE;
  if (usedMb <= limitMb) return undefined;
  return `It used ${Math.round(usedMb)} MB of memory, over its limit of ${limitMb} MB.`;
}
