import { z } from "zod";
import { IDE_TOOL, ideId } from "../ides/plugin";

export const MAX_SELECTION_LENGTH = 100_000;
const MAX_PAGE = 5000;

/** An editor shows what is in a file, so even reading one is for operators. */
export const EDITOR_TOOL = { ...IDE_TOOL, role: "operator" } as const;

export const whichIde = { ide_id: ideId.optional().describe("Default: the one for your project.") };
export const answeredBy = { ide_id: z.string().describe("The IDE that answered.") };

export const typedPath = z.string().min(1).max(4096).describe("Absolute, or relative to the project.");
export const position = z.int().min(1).max(1_000_000_000).describe("From 1.");

export const page = {
  limit: z.int().min(0).max(MAX_PAGE).default(100),
  offset: z.int().min(0).default(0),
};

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

const place = { path: z.string(), line: z.int(), column: z.int() };

export const severity = z.enum(["error", "warning", "info"]);

export const problem = z.object({
  ...place,
  severity,
  message: z.string(),
  source: z.string().optional().describe("What reported it, such as ts."),
  code: z.string().optional(),
});

export const outlineSymbol = z.object({
  name: z.string(),
  kind: z.string(),
  line: z.int().describe("Of its name."),
  column: z.int(),
  end_line: z.int(),
  get children() {
    return z.array(outlineSymbol).optional();
  },
});

export const foundSymbol = z.object({
  name: z.string(),
  kind: z.string(),
  ...place,
  container: z.string().optional(),
});

export const foundPlace = z.object({ ...place, text: z.string().describe("The line.") });

export const command = z.object({
  id: z.string(),
  title: z.string().optional(),
  plugin_id: z.string().optional(),
});
