/** Where the server and the companion find each other. */
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const COMPANION_ID = "porthole.companion";

/** In the home. Only the server's account can enter that, so a connection needs no token. */
export const SOCKETS = { windows: "vscode/windows.sock", api: "vscode/api.sock" };

/** An attach leaves this file in the companion's folder. */
export const ATTACHMENT_FILE = "attachment.json";

export interface AttachmentRecord {
  version: 1;
  home: string;
  /** A hash of the .vsix. */
  build: string;
}

/** Undefined for a companion that was installed by hand. */
export function attachmentIn(companionPath: string): AttachmentRecord | undefined {
  try {
    return JSON.parse(readFileSync(join(companionPath, ATTACHMENT_FILE), "utf8")) as AttachmentRecord;
  } catch {
    return undefined;
  }
}
