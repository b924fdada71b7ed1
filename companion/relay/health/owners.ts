import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Frame } from "./thread";

export interface Culprit {
  pluginId: string;
  frame: Frame;
}

/** Tells which extension a file of code belongs to. */
export class Owners {
  readonly #byFolder = new Map<string, string>();

  set(extensions: { id: string; path: string }[]): void {
    // An extension that has been uninstalled keeps running, so none is forgotten.
    for (const { id, path } of extensions) this.#byFolder.set(path, id).set(realPathOf(path), id);
  }

  has(id: string): boolean {
    return [...this.#byFolder.values()].includes(id);
  }

  /** The innermost frame that is an extension's. What Node or the editor does above it is done for that one. */
  culpritIn(frames: Frame[]): Culprit | undefined {
    for (const frame of frames) {
      const pluginId = this.of(frame.file);
      if (pluginId) return { pluginId, frame };
    }
    return undefined;
  }

  firstOf(files: string[]): string | undefined {
    return files.map((file) => this.of(file)).find(Boolean);
  }

  /** One extension's folder may be inside another's, so the nearest counts. */
  of(file: string): string | undefined {
    for (let path = pathOf(file); path !== dirname(path); path = dirname(path)) {
      const id = this.#byFolder.get(path);
      if (id) return id;
    }
    return undefined;
  }
}

/** An ES module is known by its URL. A `data:` URL holds the source itself, which must not be shown. */
export function pathOf(file: string): string {
  if (file.startsWith("data:")) return "data:";
  try {
    return file.startsWith("file:") ? fileURLToPath(file) : file;
  } catch {
    return file;
  }
}

/** Node names a module by its real path, and an extension under development is often a link. */
function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
