import { type Activity, type Auditor, type Call, outcomeOf, recordedInput } from "./activity";
import type { Action, Caller, Can, Resource } from "./caller";
import { nothingChanged, PortholeError, toPortholeError, troubleIn } from "./errors";
import type { ExtensionRegistry } from "./extensions";
import type { Logger } from "./logger";
import { auditorsPoint, callPoliciesPoint, modelAdaptersPoint, toolsPoint } from "./points";
import { explained, explainedError, subjectKindsPoint, withIds } from "./subjects";
import {
  type CallContext,
  describeTool,
  type Fields,
  isGuestToolName,
  type Tool,
  type ToolDescription,
} from "./tool";
import { inToolsets, type Toolset, toolsetsPoint } from "./toolsets";
import { validate } from "./validate";

/** The one path of every tool call, whichever door it came through. */
export class Dispatcher {
  readonly #descriptions = new WeakMap<Tool, ToolDescription>();
  readonly #reportedRefusals = new WeakSet<PortholeError>();

  constructor(
    private readonly extensions: ExtensionRegistry,
    readonly can: Can,
    private readonly log: Logger,
  ) {}

  async call(name: string, rawInput: unknown, { answerTokens, ...context }: CallContext): Promise<unknown> {
    const tool = this.find(name);
    const asked = rawInput ?? {};
    const forModel = answerTokens !== undefined;
    const call = (input: unknown): Promise<Call> => this.#call(tool, input, context, forModel);
    const [adapter] = isGuestToolName(tool.name) ? [] : this.extensions.list(modelAdaptersPoint);
    if (!forModel || !adapter || typeof asked !== "object" || Array.isArray(asked))
      return (await call(asked)).output;
    return adapter.value.call({ tool, asked: asked as Fields, caller: context.caller, answerTokens, call });
  }

  async #call(tool: Tool, asked: unknown, context: CallContext, forModel: boolean): Promise<Call> {
    const call: Call = { tool, context };
    // Another author's fields may have our names, and mean something else.
    const kinds = isGuestToolName(tool.name)
      ? []
      : this.extensions.list(subjectKindsPoint).map(({ value }) => value);
    const startedAt = performance.now();
    let hasBegun = false;
    try {
      this.authorise(context.caller, generalAction(tool));
      call.input = validate(tool.input, asked, `input for ${tool.name}`);
      call.input = await withIds(call.input, kinds, call);
      await this.admit(tool, call.input, context);
      call.subject = await tool.subject?.(call.input);
      if (tool.effect === "write") {
        // It may have been taken back while it waited for an approval.
        context.signal.throwIfAborted();
        for (const auditor of this.#auditors()) auditor.begin(call);
        hasBegun = true;
      }
      call.output = await tool.run(call.input, context);
    } catch (thrown) {
      call.error = context.signal.aborted ? cancellation(thrown) : failureOf(tool, thrown);
    }
    this.#log(call, performance.now() - startedAt);
    const isAudited =
      call.error && isRefusal(call.error) ? this.#isNew(call.error) || hasBegun : tool.effect === "write";
    if (isAudited) for (const auditor of this.#auditors()) auditor.end(call);
    if (call.error) throw await explainedError(call.error, call, kinds, asked as Fields);
    if (tool.effect === "write") await this.sync();
    return { ...call, output: await explained(call, kinds, asked as Fields, forModel) };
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
    for (const auditor of this.#auditors()) auditor.record(activity);
  }

  /** Resolves once each change so far, and its audit entry, is on the disk. */
  async sync(): Promise<void> {
    try {
      await Promise.all(this.#auditors().map((auditor) => auditor.sync()));
    } catch (cause) {
      this.log.error({ err: cause }, "The disk did not confirm a change");
      const message =
        "The change was made, but the disk did not confirm that it is stored. The disk may be failing.";
      throw new PortholeError("unavailable", message, { cause });
    }
  }

  /** Reports an error if it is a refusal, and only once, however many layers it passes through. */
  reportRefusal(error: PortholeError, activity: Omit<Activity, "outcome">): void {
    if (isRefusal(error) && this.#isNew(error)) this.report({ ...activity, outcome: error.code });
  }

  tools(): Tool[] {
    return this.extensions.list(toolsPoint).map(({ value }) => value);
  }

  toolsets(): Toolset[] {
    return this.extensions.list(toolsetsPoint).map(({ value }) => value);
  }

  /** Every tool, or only those that `caller` may call. `toolsets` is as `inToolsets` takes it. */
  describeTools(caller?: Caller, toolsets = "all"): ToolDescription[] {
    const tools = this.extensions
      .list(toolsPoint)
      .filter(({ value: tool }) => !caller || this.can(caller, generalAction(tool)))
      .map(({ value: tool, pluginId }) => {
        const description = this.#descriptions.get(tool) ?? describeTool(tool, pluginId);
        this.#descriptions.set(tool, description);
        return description;
      });
    return inToolsets(tools, this.toolsets(), toolsets);
  }

  /** Throws `not_found` for an unknown name. */
  find(name: string): Tool {
    const found = this.extensions.find(toolsPoint, name.replaceAll(".", "_"));
    if (found) return found.value;
    const quoted = JSON.stringify(name.slice(0, 100));
    throw new PortholeError("not_found", `There is no tool named ${quoted}.`, {
      hint: "`porthole tools` and GET /api/tools list them.",
    });
  }

  #auditors(): Auditor[] {
    return this.extensions.list(auditorsPoint).map(({ value }) => value);
  }

  #isNew(error: PortholeError): boolean {
    const isNew = !this.#reportedRefusals.has(error);
    this.#reportedRefusals.add(error);
    return isNew;
  }

  #log(call: Call, durationMs: number): void {
    const { tool, context, error } = call;
    const { caller, door, request_id, session_id } = context;
    const entry = {
      tool: tool.name,
      door,
      caller: caller.name,
      kind: caller.kind,
      request_id,
      session_id,
      input: recordedInput(call),
      outcome: outcomeOf(call),
      duration_ms: Math.round(durationMs),
    };
    if (error?.code === "internal") this.log.error({ ...entry, err: error.cause }, "Tool call failed");
    else if (error || tool.effect === "write") this.log.info(entry, "Tool call");
    else this.log.debug(entry, "Tool call");
  }
}

/** A built-in tool stores its change before it acts on it, so what the store refuses has not happened. */
function failureOf(tool: Tool, thrown: unknown): PortholeError {
  const isOurChange = tool.effect === "write" && !tool.published && !(thrown instanceof PortholeError);
  const trouble = isOurChange ? troubleIn(thrown) : undefined;
  return trouble ? nothingChanged(trouble, thrown) : toPortholeError(thrown);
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

function cancellation(cause: unknown): PortholeError {
  return new PortholeError("unavailable", "The call was cancelled before it finished.", { cause });
}

function refusal(caller: Caller, action: Action): string {
  if (action.peopleOnly && caller.kind !== "person") return "Only a person may do this. Ask one to.";
  const { keeper } = caller;
  if (action.localOnly && keeper) return `Your account is kept by the ${keeper.name}. ${keeper.advice}`;
  if (caller.scope) return "This is outside what the link or token gives access to.";
  const held = `${caller.name} has the ${caller.role} role${keeper ? " on this box" : ""}`;
  return `This needs the ${action.role} role, and ${held}. Ask an admin.`;
}
