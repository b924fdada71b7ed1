import { messageOf } from "./errors";

const PROBLEMS: Record<string, string> = {
  EACCES: "it is closed to the server's account",
  ENOENT: "there is no such file or folder",
  ENOTDIR: "the path has a file where a folder should be",
  ELOOP: "the path has a link that leads in a circle",
  ENAMETOOLONG: "the path is too long",
};

/** A clause that says why a path could not be read. Node's own message has a code and a system call in it. */
export function whyUnreadable(error: unknown): string {
  return PROBLEMS[(error as NodeJS.ErrnoException | undefined)?.code ?? ""] ?? messageOf(error);
}
