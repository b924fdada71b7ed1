import type { Call } from "./activity";
import type { ErrorCode, PortholeError } from "./errors";
import type { ExtensionPoint } from "./extensions";
import type { CallContext, Fields, Tool } from "./tool";

const SUBJECT_ERRORS: ErrorCode[] = ["not_found", "invalid_input", "conflict"];

/** What calls are about, such as a run or a page. Every built-in tool names one of a kind in the same input field. */
export interface SubjectKind {
  field: string;
  /** The id that a name or a short id stands for. What stands for nothing is given back, for the tool to refuse. */
  resolve?(reference: string, tool: Tool, context: CallContext): string | Promise<string>;
  /** Fields for an answer whose reader might mistake what it is about. `isDefault` means that the caller named nothing. */
  explain?(id: string, isDefault: boolean, call: Call): Promise<Fields>;
}

export const subjectKindsPoint: ExtensionPoint<SubjectKind> = {
  id: "porthole.subjectKinds",
  description: "Things that a call can name, such as runs and pages.",
  nameOf: (kind) => kind.field,
};

export async function withIds(
  input: unknown,
  kinds: SubjectKind[],
  { tool, context }: Call,
): Promise<unknown> {
  const ids: Fields = {};
  for (const kind of kinds) {
    const reference = (input as Fields)[kind.field];
    if (kind.resolve && typeof reference === "string")
      ids[kind.field] = await kind.resolve(reference, tool, context);
  }
  return Object.keys(ids).length > 0 ? { ...(input as Fields), ...ids } : input;
}

/** A program that named its subject knows what it asked about. A model may not, nor may one that relied on a default. */
export async function explained(
  call: Call,
  kinds: SubjectKind[],
  asked: Fields,
  forModel: boolean,
): Promise<unknown> {
  let output = call.output;
  for (const kind of kinds) {
    const id = (call.input as Fields)[kind.field];
    const isDefault = asked[kind.field] === undefined;
    if (kind.explain && typeof id === "string" && (forModel || isDefault))
      output = { ...(await kind.explain(id, isDefault, call)), ...(output as Fields) };
  }
  return output;
}

/** The call might have worked on a subject other than the default one. */
export async function explainedError(
  error: PortholeError,
  call: Call,
  kinds: SubjectKind[],
  asked: Fields,
): Promise<PortholeError> {
  if (!SUBJECT_ERRORS.includes(error.code) || !call.input) return error;
  const { note } = (await explained({ ...call, output: {} }, kinds, asked, false)) as Fields;
  return typeof note === "string" ? error.withHint(note) : error;
}
