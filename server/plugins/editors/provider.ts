import { z } from "zod";
import type { ExtensionPoint } from "../../kernel/extensions";

export const MAX_SELECTION_LENGTH = 100_000;

export const tab = z.object({
  path: z.string(),
  active: z.boolean().describe("Whether it is the one that editor_get_active gives."),
  modified: z.boolean().describe("Whether it has changes that are not saved."),
  project: z.string().optional(),
});

export const activeEditor = z.object({
  path: z.string().optional().describe("Absent if no file is open."),
  line: z.int().optional().describe("Of the caret, from 1. Absent if the file is not shown as text."),
  column: z.int().optional(),
  selection: z.string().optional().describe("The selected text."),
  selection_truncated: z.literal(true).optional(),
});

export const projectStatus = z.object({
  name: z.string(),
  path: z.string().optional(),
  indexing: z.boolean(),
  ready: z.boolean(),
});

/** One running IDE's editors. Lines and columns count from 1. */
export interface Editors {
  tabs(signal: AbortSignal): Promise<z.infer<typeof tab>[]>;
  active(signal: AbortSignal): Promise<z.infer<typeof activeEditor>>;
  /** `path` is absolute, and is a file. */
  open(place: { path: string; line?: number; column?: number }, signal: AbortSignal): Promise<void>;
  indexing(signal: AbortSignal): Promise<z.infer<typeof projectStatus>[]>;
}

export interface EditorProvider {
  name: string;
  /** Undefined unless the IDE is attached, and of this family. */
  find(ideId: string): Editors | undefined;
}

export const editorProvidersPoint: ExtensionPoint<EditorProvider> = {
  id: "porthole.editorProviders",
  description: "Kinds of running IDE whose editors Porthole can read and open.",
  nameOf: (provider) => provider.name,
};
