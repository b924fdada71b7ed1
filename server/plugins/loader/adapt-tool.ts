import { z } from "zod";
import type { Call, Tool as PublicTool } from "../../../examples/plugins/porthole";
import { ROLES } from "../../kernel/caller";
import type { Dispatcher } from "../../kernel/dispatcher";
import { ERROR_STATUS, type ErrorCode, messageOf, PortholeError } from "../../kernel/errors";
import { type CallContext, guestToolName, type Tool } from "../../kernel/tool";
import { validate } from "../../kernel/validate";
import { type Load, outsidePlugins } from "./crashes";

export const aFunction = z.custom((value) => typeof value === "function", "expected a function");

const objectSchema = z.looseObject({ type: z.literal("object").default("object") }).prefault({});

const toolShape = z.strictObject({
  name: z.string().regex(/^\w{1,30}$/, "expected up to 30 letters, digits and underscores"),
  description: z.string().min(1),
  effect: z.enum(["read", "write"]).default("write"),
  role: z.enum(ROLES).default("operator"),
  peopleOnly: z.boolean().optional(),
  secretFields: z.array(z.string()).optional(),
  input: objectSchema,
  output: objectSchema,
  run: aFunction,
});

export interface ToolOwner {
  pluginId: string;
  dispatcher: Dispatcher;
  stopped: AbortSignal;
  load: Load;
}

/** A third-party tool as the dispatcher needs it. Nothing about its shape is taken on trust. */
export function adaptTool(
  definition: PublicTool<never>,
  { pluginId, dispatcher, stopped, load }: ToolOwner,
): Tool {
  const { input, output, run: _run, ...traits } = validate(toolShape, definition, "tool");
  const name = guestToolName(pluginId, traits.name);
  const published = { input: { properties: {}, additionalProperties: false, ...input }, output };
  const outputSchema = z.fromJSONSchema(output);

  const run = async (checkedInput: unknown, context: CallContext): Promise<unknown> => {
    const signal = AbortSignal.any([context.signal, stopped]);
    try {
      const work = load.run(() =>
        definition.run(checkedInput as never, callOf(dispatcher, { ...context, signal })),
      );
      // Through JSON, so that what cannot be sent fails here, under the plugin's name.
      const result: unknown = JSON.parse(JSON.stringify((await untilAborted(work, signal)) ?? {}));
      const [misfit] = outputSchema.safeParse(result).error?.issues ?? [];
      if (misfit) throw new Error(`its output${["", ...misfit.path].join(".")} is wrong. ${misfit.message}`);
      return result;
    } catch (error) {
      throw failureOf(name, error);
    }
  };
  return {
    ...traits,
    name,
    toolset: "plugins",
    input: z.fromJSONSchema(published.input),
    output: outputSchema,
    published,
    run,
  };
}

function callOf(dispatcher: Dispatcher, context: CallContext): Call {
  const { caller, project, request_id, session_id, metadata, signal } = context;
  return {
    caller: { user_id: caller.user_id, name: caller.name, role: caller.role, kind: caller.kind },
    project,
    request_id,
    session_id,
    metadata,
    signal,
    callTool: <Output>(name: string, input?: object) =>
      outsidePlugins(() => dispatcher.call(name, input, context)) as Promise<Output>,
  };
}

/** A handler that ignores its signal must not hold the call open. */
function untilAborted<Result>(work: Result | Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new PortholeError("unavailable", "The plugin stopped during the call."));
    signal.addEventListener("abort", abort);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

function failureOf(toolName: string, cause: unknown): PortholeError {
  const code = String((cause as { code?: unknown } | undefined)?.code);
  if (Object.hasOwn(ERROR_STATUS, code)) return new PortholeError(code as ErrorCode, messageOf(cause));
  return new PortholeError("internal", `${toolName} failed: ${messageOf(cause)}`, { cause });
}
