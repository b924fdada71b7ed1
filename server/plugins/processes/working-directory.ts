import { access, constants } from "node:fs/promises";
import { PortholeError } from "../../kernel/errors";
import { resolveTyped } from "../../store/typed-path";
import { unusableDirectory } from "../../system/start-failure";

/** Resolves a directory as typed, `~` included, and checks that a process can start in it. */
export async function workingDirectory(project: string, typed = ""): Promise<string> {
  const directory = resolveTyped(project, typed);
  try {
    // The dot makes this fail for a file too.
    await access(`${directory}/.`, constants.X_OK);
    return directory;
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const advice = isMissing ? "Create it, or choose another." : "Choose another.";
    throw new PortholeError("invalid_input", `${unusableDirectory(directory, error)} ${advice}`);
  }
}
