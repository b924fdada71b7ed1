import type { Activity, ActivityEvent } from "./activity";
import type { Action, Caller, Can, Resource } from "./caller";
import { PortholeError, toPortholeError } from "./errors";
import type { EventBus } from "./events";
import type { ExtensionRegistry } from "./extensions";
import type { Logger } from "./logger";
import { callPoliciesPoint, toolsPoint } from "./points";
import { type CallContext, describeTool, type Tool, type ToolDescription } from "./tool";
import { validate } from "./validate";

/** The one path of every tool call, whichever door it came through. */
export class Engine {
  readonly #descriptions = new WeakMap<Tool, ToolDescription>();
  readonly #reportedRefusals = new WeakSet<PortholeError>();

  constructor(
    private readonly extensions: ExtensionRegistry,
    private readonly events: EventBus,
    readonly can: Can,
    private readonly log: Logger,
  ) {}

  async call(name: string, rawInput: unknown, context: CallContext): Promise<unknown> {
    const startedAt = performance.now();
    const tool = this.find(name);
    let input: unknown;
    try {
      this.authorise(context.caller, generalAction(tool));
      input = validate(tool.input, rawInput ?? {}, `input for ${tool.name}`);
      await this.admit(tool, input, context);
      const output = await tool.run(input, context);
      this.#record(tool, context, { startedAt, input, output });
      return output;
    } catch (thrown) {
      const error = context.signal.aborted ? cancellation(thrown) : toPortholeError(thrown);
      this.#record(tool, context, { startedAt, input, error });
      throw error;
    }
  }

  /** Authorises a call and runs the call policies. A stream that stands in for a tool is admitted as it. */
  async admit(tool: Tool, input: unknown, context: CallContext): Promise<void> {
    const resources = tool.resources?.(input) ?? [];
    if (resources.length === 0) this.authorise(context.caller, tool);
    for (const resource of resources) this.authorise(context.caller, tool, resource);
    for (const policy of this.extensions.list(callPoliciesPoint)) {
      await policy.value.check(tool, input, context);
    }
  }

  authorise(caller: Caller, action: Action, resource?: Resource): void {
    if (this.can(caller, action, resource)) return;
    throw new PortholeError("forbidden", refusal(caller, action));
  }

  /** Tells the audit trail of something that is not a tool call. */
  report(activity: Activity): void {
    const resource = { type: "activity", id: activity.action };
    this.events.publish({ type: "activity", resource, data: activity } satisfies ActivityEvent);
  }

  /** Reports an error if it is a refusal, and only once, however many layers it passes through. */
  reportRefusal(error: PortholeError, activity: Omit<Activity, "outcome">): void {
    if (!isRefusal(error) || this.#reportedRefusals.has(error)) return;
    this.#reportedRefusals.add(error);
    this.report({ ...activity, outcome: error.code });
  }

  /** Every tool, or only those that `caller` may call. */
  describeTools(caller?: Caller): ToolDescription[] {
    return this.extensions
      .list(toolsPoint)
      .filter(({ value: tool }) => !caller || this.can(caller, generalAction(tool)))
      .map(({ value: tool, pluginId }) => {
        const description = this.#descriptions.get(tool) ?? describeTool(tool, pluginId);
        this.#descriptions.set(tool, description);
        return description;
      });
  }

  /** Throws `not_found` for an unknown name. */
  find(name: string): Tool {
    const found = this.extensions.find(toolsPoint, name.replaceAll(".", "_"));
    if (found) return found.value;
    const quoted = JSON.stringify(name.slice(0, 100));
    throw new PortholeError(
      "not_found",
      `There is no tool named ${quoted}. \`porthole tools\` and GET /api/tools list them.`,
    );
  }

  #record(tool: Tool, context: CallContext, call: FinishedCall): void {
    const { caller, door, request_id, session_id } = context;
    const { error, startedAt } = call;
    const input = withoutSecrets(tool, call.input);
    const outcome = error?.code ?? "ok";
    const entry = {
      tool: tool.name,
      door,
      caller: caller.name,
      kind: caller.kind,
      request_id,
      session_id,
      input,
      outcome,
    };
    const timed = { ...entry, duration_ms: Math.round(performance.now() - startedAt) };
    if (error?.code === "internal") this.log.error({ ...timed, err: error.cause }, "Tool call failed");
    else if (error || tool.effect === "write") this.log.info(timed, "Tool call");
    else this.log.debug(timed, "Tool call");

    const activity = {
      action: tool.name,
      door,
      caller,
      request_id,
      session_id,
      details: { ...input, ...idsIn(tool, call.output) },
      whole: tool.wholeFields,
    };
    if (error && isRefusal(error)) this.reportRefusal(error, activity);
    else if (tool.effect === "write") this.report({ ...activity, outcome });
  }
}

interface FinishedCall {
  startedAt: number;
  input?: unknown;
  output?: unknown;
  error?: PortholeError;
}

/** What a tool needs of any caller, before it is known which resources the input names. */
function generalAction(tool: Tool): Action {
  return {
    role: tool.role,
    peopleOnly: tool.peopleOnly,
    localOnly: tool.localOnly,
    withinScope: tool.withinScope ?? tool.resources !== undefined,
  };
}

function isRefusal({ code }: PortholeError): boolean {
  return code === "forbidden" || code === "unauthenticated" || code === "rate_limited";
}

/** The ids of what a built-in tool made or acted on. */
function idsIn(tool: Tool, output: unknown): Record<string, unknown> {
  const fields = tool.published ? [] : Object.entries(output ?? {});
  return Object.fromEntries(
    fields.filter(([field]) => field.endsWith("_id")).map(([field, id]) => [`result_${field}`, id]),
  );
}

function cancellation(cause: unknown): PortholeError {
  return new PortholeError("unavailable", "The call was cancelled before it finished.", { cause });
}

function refusal(caller: Caller, action: Action): string {
  if (action.peopleOnly && caller.kind !== "person") return "Only a person may do this. Ask one to.";
  if (action.localOnly && caller.fromHub) return "Your account is kept by the hub. Call this without a host.";
  if (caller.scope) return "This is outside what the link or token gives access to.";
  const held = `${caller.name} has the ${caller.role} role${caller.fromHub ? " on this box" : ""}`;
  return `This needs the ${action.role} role, and ${held}. Ask an admin.`;
}

function withoutSecrets(tool: Tool, input: unknown): Record<string, unknown> {
  if (tool.secretFields === "all") return {};
  const fields = Object.entries(input ?? {});
  return Object.fromEntries(fields.filter(([field]) => !tool.secretFields?.includes(field)));
}
