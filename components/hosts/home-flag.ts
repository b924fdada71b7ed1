import { quote } from "shlex";

/** What follows the name of a `porthole` command, so that it means the server whose `home` this is. */
export function homeFlag(home: string | undefined): string {
  return home ? ` --home ${quote(home)}` : "";
}
