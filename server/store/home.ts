import {
  chmodSync,
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { messageOf, PortholeError } from "../kernel/errors";

export const DEFAULT_HOME = join(homedir(), ".porthole");

export interface ServerAddress {
  url: string;
  pid: number;
}

/** The directory that holds everything Porthole stores. */
export class Home {
  readonly root: string;

  constructor(root: string | undefined) {
    this.root = resolve(root || process.env.PORTHOLE_HOME || DEFAULT_HOME);
  }

  path(...segments: string[]): string {
    return resolve(this.root, ...segments);
  }

  create(): void {
    try {
      mkdirSync(this.path("logs"), { recursive: true, mode: 0o700 });
      // The runner's socket is a shell for whoever can reach it.
      chmodSync(this.root, 0o700);
    } catch (error) {
      const message = `Cannot use ${this.root} as the home directory (${messageOf(error)}). Choose another with --home.`;
      throw new PortholeError("invalid_input", message);
    }
  }

  /** Undefined if the file is missing. */
  read(name: string): string | undefined {
    try {
      return readFileSync(this.path(name), "utf8");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  }

  /** Readers see the old content or the new, even after a power cut, and only this account can read either. */
  write(name: string, content: string): void {
    const path = this.path(name);
    const draft = `${path}.${process.pid}.tmp`;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    renameSync(draft, path);
    syncFolder(dirname(path));
  }

  ownerToken(): string | undefined {
    return this.read("owner.token")?.trim();
  }

  /** The address that the running server published, unless its process has gone. */
  serverAddress(): ServerAddress | undefined {
    try {
      const address = JSON.parse(this.read("server.json") ?? "") as ServerAddress;
      process.kill(address.pid, 0);
      return address;
    } catch {
      return undefined;
    }
  }

  publishServerAddress(address: ServerAddress | undefined): void {
    if (address) this.write("server.json", `${JSON.stringify(address)}\n`);
    else rmSync(this.path("server.json"), { force: true });
  }
}

function syncFolder(folder: string): void {
  const fd = openSync(folder, "r");
  try {
    fsyncSync(fd);
  } catch {
    // Some file systems cannot, and the file is in place by now.
  } finally {
    closeSync(fd);
  }
}
