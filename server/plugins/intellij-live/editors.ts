import { sep } from "node:path";
import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import { activeEditor, type Editors, type LiveEditor, MAX_SELECTION_LENGTH, tab } from "../editors/plugin";
import type { Jvm } from "../jvm/plugin";

const openProjects = z.array(
  z.object({
    name: z.string(),
    path: z.string().optional(),
    is_current: z.boolean(),
    is_open: z.boolean(),
    is_indexing: z.boolean(),
  }),
);

const projectsOf = (jvm: Jvm, signal: AbortSignal) =>
  jvm.ask("intellij.projects", {}, openProjects, { signal });

export function editorOf(jvm: Jvm): LiveEditor {
  return {
    id: jvm.id,
    name: jvm.name,
    folders: async (signal) => (await projectsOf(jvm, signal)).flatMap(({ path }) => path ?? []),
    editors: editorsOf(jvm),
  };
}

/** IntelliJ counts lines and columns from 0. */
function editorsOf(jvm: Jvm): Editors {
  return {
    tabs: (signal) => jvm.ask("intellij.tabs", {}, z.array(tab), { signal }),

    async active(signal) {
      const params = { max_selection: MAX_SELECTION_LENGTH };
      const { line, column, ...rest } = await jvm.ask("intellij.active_editor", params, activeEditor, {
        signal,
      });
      return line === undefined || column === undefined
        ? rest
        : { ...rest, line: line + 1, column: column + 1 };
    },

    async open({ path, line, column = 1 }, signal) {
      const all = await projectsOf(jvm, signal);
      const holders = all.filter((project) => project.path && path.startsWith(project.path + sep));
      const [innermost] = holders.toSorted((a, b) => (b.path?.length ?? 0) - (a.path?.length ?? 0));
      const project = innermost ?? all.find(({ is_current }) => is_current);
      if (!project)
        throw new PortholeError("conflict", `${jvm.name} has no project open. Open one in it first.`);
      // With no line, the caret stays where it was when the file was last open.
      const position = line === undefined ? { line: -1, column: -1 } : { line: line - 1, column: column - 1 };
      const params = { path, project_path: project.path, ...position };
      if (!(await jvm.ask("intellij.open_file", params, z.boolean(), { signal })))
        throw new PortholeError("invalid_input", `${jvm.name} has no editor for a file such as ${path}.`);
    },

    async indexing(signal) {
      const projects = (await projectsOf(jvm, signal)).map(({ name, path, is_open, is_indexing }) => ({
        name,
        path,
        indexing: is_indexing,
        ready: is_open && !is_indexing,
      }));
      return { projects };
    },
  };
}
