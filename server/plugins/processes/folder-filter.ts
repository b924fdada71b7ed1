import { z } from "zod";
import { resolveTyped } from "../../store/typed-path";
import { ofCheckoutAt } from "../../system/project";

export const folderField = z.string().min(1).max(4096).optional().describe("Only this directory's checkout.");

export function folderFilter(project: string, folder?: string): ((folder: string) => boolean) | undefined {
  return folder === undefined ? undefined : ofCheckoutAt(resolveTyped(project, folder));
}
