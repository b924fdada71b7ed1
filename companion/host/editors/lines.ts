import type { Place } from "../../protocol/editors";
import { loadedDocuments, textOf } from "./documents";
import { pathOf } from "./places";

/** The line at each place, as the editor has it or else from disk. Each file is read once. */
export async function linesAt(places: Place[]): Promise<string[]> {
  const loaded = new Map(loadedDocuments().map((document) => [pathOf(document.uri), document]));
  const unloaded = new Set(places.map(({ path }) => path).filter((path) => !loaded.has(path)));
  const wanted = new Map<string, string>();
  const queue = unloaded.values();
  const readOn = async (): Promise<void> => {
    for (const path of queue) {
      const lines = (await textOf(path)).split("\n");
      for (const { line } of places.filter((place) => place.path === path))
        wanted.set(`${line} ${path}`, lines[line - 1] ?? "");
    }
  };
  await Promise.all([readOn(), readOn(), readOn(), readOn()]);
  return places.map(({ path, line }) => {
    const document = loaded.get(path);
    if (!document) return wanted.get(`${line} ${path}`) ?? "";
    return line <= document.lineCount ? document.lineAt(line - 1).text : "";
  });
}
