import { isObject } from "../../../shared/json";
import { clipped } from "../../../shared/clipped";
import type { Dispatcher } from "../../kernel/dispatcher";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { ToolDescription } from "../../kernel/tool";
import type { ApprovalContent } from "../approvals/plugin";
import type { Call } from "./answer";
import { type Outcome, OWN_TOOLS, planInput, type Workplace } from "./own-tools";
import { type Image, readOutput } from "./results";

const MAX_RESULT_LENGTH = 60_000;

export interface Toolbox extends Omit<Workplace, "approve"> {
  /** The engine's. */
  name: string;
  dispatcher: Dispatcher;
  signal: AbortSignal;
  keepImages(index: number, images: Image[]): void;
}

/**
 * Runs a call with its item in the timeline. A failure becomes its result, so that the model can go on.
 * `onResult` is told where the result will be, before the work begins.
 */
export async function runCall(
  call: Call,
  box: Toolbox,
  onResult: (result: number | string) => void,
): Promise<void> {
  const {
    host: { timeline },
    catalog,
    signal,
  } = box;
  const { toolName, input } = call;
  signal.throwIfAborted();
  // A plan is shown as itself.
  if (toolName === "update_plan" && planInput.safeParse(input).success)
    return onResult((await run(call, box)).output);

  const fields = isObject(input) ? input : {};
  const subject = [fields.command, fields.path, fields.file, fields.query].find(
    (value) => typeof value === "string",
  );
  const writes = catalog.some(({ name, effect }) => name === toolName && effect === "write");
  const index = timeline.add({
    kind: "tool_call",
    status: "in_progress",
    text: subject === undefined ? toolName : `${toolName}: ${subject.slice(0, 200)}`,
    tool_name: toolName,
    tool_kind: OWN_TOOLS.get(toolName)?.kind ?? (writes ? "execute" : "read"),
    input: JSON.stringify(input, undefined, 2),
  });
  onResult(index);
  signal.throwIfAborted();
  try {
    const { images = [], output, ...shown } = await run(call, box);
    if (images.length > 0) box.keepImages(index, images);
    timeline.update(index, { ...shown, output: bounded(output), status: "completed" });
  } catch (error) {
    const status = signal.aborted ? "cancelled" : "failed";
    // A mounted tool's failure may come with a picture, or with structured content.
    const given = error instanceof PortholeError && error.result ? readOutput(error.result) : undefined;
    if (given?.images.length) box.keepImages(index, given.images);
    timeline.update(index, { output: bounded(`Error: ${given?.output || messageOf(error)}`), status });
  }
}

async function run({ toolName, input }: Call, box: Toolbox): Promise<Outcome> {
  if (!isObject(input))
    throw new Error(
      `The call is malformed: its input must be a JSON object, and was ${clipped(String(input), 200)}`,
    );
  const approve = async (deed: string, content: ApprovalContent[]): Promise<void> => {
    // Its own name, so that "always" here is not also leave to use the tool on other people's runs.
    const question = { tool: `chat:${toolName}`, title: `${box.name} wants to ${deed}`, content };
    if (!(await box.host.ask(question)).allowed)
      throw new Error(
        "The user did not allow this. Do not try it in another way; ask what they want instead.",
      );
  };
  const own = OWN_TOOLS.get(toolName);
  if (own) return own.run(input, { ...box, approve });

  const described = box.catalog.find(({ name }) => name === toolName);
  if (!described)
    throw new Error(`There is no tool named ${clipped(toolName, 100)}. Search with find_tools.`);
  if (described.effect === "write") await approve(`call ${toolName}`, contentOf(input));
  return callPorthole(described, input, box);
}

async function callPorthole(
  { name, effect }: ToolDescription,
  input: unknown,
  box: Toolbox,
): Promise<Outcome> {
  const context = { ...box.host.callContext(box.signal), answerTokens: await box.resultTokens() };
  const output = await box.dispatcher.call(name, input, context);
  const runId = effect === "write" && isObject(output) ? output.process_id : undefined;
  return { ...readOutput(output), process_ids: typeof runId === "string" ? [runId] : undefined };
}

function contentOf(input: Record<string, unknown>): ApprovalContent[] {
  const whole: ApprovalContent = { kind: "code", label: "Input", text: JSON.stringify(input, undefined, 2) };
  return typeof input.command === "string"
    ? [{ kind: "command", label: "Command", text: input.command }, whole]
    : [whole];
}

function bounded(output: string): string {
  return output.length > MAX_RESULT_LENGTH
    ? `${clipped(output, MAX_RESULT_LENGTH)}\n(cut; ask for less at once)`
    : output;
}
