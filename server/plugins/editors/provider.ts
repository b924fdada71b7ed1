import type { z } from "zod";
import type { ExtensionPoint } from "../../kernel/extensions";
import type {
  activeEditor,
  command,
  foundPlace,
  foundSymbol,
  outlineSymbol,
  problem,
  projectStatus,
  severity,
  tab,
} from "./schemas";

/** Lines and columns count from 1. `path` is absolute, and is a file. */
interface Place {
  path: string;
  line: number;
  column: number;
}

interface Page {
  limit: number;
  offset: number;
}

interface ProblemQuery extends Page {
  file?: string;
  folder?: string;
  severity: z.infer<typeof severity>;
  refresh: boolean;
}

/** A page of a list. Each warning is a reason why the list may be incomplete. */
type Findings<Key extends string, Item extends z.ZodType> = Record<Key, z.infer<Item>[]> & {
  total: number;
  warnings: string[];
};

type Ask<Input, Output> = (input: Input, signal: AbortSignal) => Promise<Output>;

export interface Editors {
  tabs(signal: AbortSignal): Promise<z.infer<typeof tab>[]>;
  active(signal: AbortSignal): Promise<z.infer<typeof activeEditor>>;
  open: Ask<Pick<Place, "path"> & Partial<Place>, void>;
  indexing(signal: AbortSignal): Promise<{ projects: z.infer<typeof projectStatus>[]; warnings?: string[] }>;
}

export interface CodeKnowledge {
  problems: Ask<ProblemQuery, Findings<"problems", typeof problem> & { covers: string }>;
  structure: Ask<Page & { path: string }, Findings<"symbols", typeof outlineSymbol>>;
  symbols: Ask<Page & { query: string }, Findings<"symbols", typeof foundSymbol>>;
  usages: Ask<Page & Place, Findings<"locations", typeof foundPlace>>;
  definitions: Ask<Page & Place, Findings<"locations", typeof foundPlace>>;
}

export interface Commands {
  list(signal: AbortSignal): Promise<z.infer<typeof command>[]>;
  run: Ask<
    { id: string; arguments: unknown[]; timeoutMs: number },
    { result: unknown; result_truncated?: true }
  >;
}

export interface Abilities {
  editors: Editors;
  code: CodeKnowledge;
  commands: Commands;
}

/** One attached IDE, with those of the abilities that it has. */
export interface LiveEditor extends Partial<Abilities> {
  id: string;
  name: string;
  /** Those of its projects. It rejects if the program turns out to have no editor. */
  folders(signal: AbortSignal): Promise<string[]>;
}

export interface EditorProvider {
  name: string;
  /** Every call asks for this, so it must be cheap. */
  list(): LiveEditor[];
}

export const editorProvidersPoint: ExtensionPoint<EditorProvider> = {
  id: "porthole.editorProviders",
  description: "Kinds of running IDE whose editors Porthole can read and open.",
  nameOf: (provider) => provider.name,
};
