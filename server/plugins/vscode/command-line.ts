/** What /proc tells of how a process was started. */
import { readlink } from "node:fs/promises";
import { resolve } from "node:path";
import { processTable, readProc } from "../../system/process-table";

export class CommandLine {
  private constructor(
    /** The executable's real path. */
    readonly program: string,
    readonly directory: string,
    readonly words: string[],
    private readonly variables: string[],
  ) {}

  /** Undefined for a process that has gone, or is another account's. */
  static async of(pid: number): Promise<CommandLine | undefined> {
    const links = Promise.all([readlink(`/proc/${pid}/exe`), readlink(`/proc/${pid}/cwd`)]);
    const [program, directory] = (await links.catch(() => [])).map((path) =>
      path.replace(/ \(deleted\)$/, ""),
    );
    if (!program || !directory) return undefined;
    const [first = "", ...words] = processTable.argumentsOf(pid);
    // Electron rewrites its command line as one string.
    const joined = first.split(/ (?=--)/).flatMap((part) => /^(--[\w-]+) (.+)/s.exec(part)?.slice(1) ?? part);
    const variables = readProc(`${pid}/environ`).split("\0");
    return new CommandLine(program, directory, words.length > 0 ? words : joined.slice(1), variables);
  }

  has(...flags: string[]): boolean {
    return this.words.some((word) => flags.some((flag) => word === flag || word.startsWith(`${flag}=`)));
  }

  /** The last one counts. */
  pathAfter(flag: string): string | undefined {
    const values = this.words.flatMap((word, index) => {
      if (word === flag) return this.words[index + 1] ?? [];
      return word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : [];
    });
    return this.absolute(values.at(-1));
  }

  variable(name: string): string | undefined {
    return this.variables.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) || undefined;
  }

  pathIn(variable: string): string | undefined {
    return this.absolute(this.variable(variable));
  }

  absolute(path: string | undefined): string | undefined {
    return path ? resolve(this.directory, path) : undefined;
  }
}
