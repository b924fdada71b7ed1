import { createHash } from "node:crypto";
import { z } from "zod";
import type { Action, Caller, Resource } from "./caller";

export type Effect = "read" | "write";

export interface CallContext {
  caller: Caller;
  /** Whatever makes a context names the way that its calls come in. */
  door: string;
  /** The caller is a person who shows no token, as in the dashboard, and not a program of theirs. */
  isByHand?: boolean;
  /** An absolute directory: the default working directory, and the scope of names. */
  project: string;
  /** Where people reach this server, for links. It has no trailing slash. */
  baseUrl: string;
  /** Present if the call came through another server, whose `baseUrl` it has. A link needs this to lead here. */
  relayQuery?: Record<string, string>;
  request_id: string;
  session_id?: string;
  metadata: Record<string, string>;
  /** Aborts when the caller leaves or its credential ends. */
  signal: AbortSignal;
  /** Present if a model reads the answer: its room for it. Handlers never see this, so their own calls get whole answers. */
  answerTokens?: number;
  /** Present if the caller wants to hear how a long call is going. */
  onProgress?: (progress: Progress) => void;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** A link that leads back to this box by the way that the caller came. */
export function linkTo(
  { baseUrl, relayQuery }: CallContext,
  path: string,
  query: Record<string, string> = {},
): string {
  const search = new URLSearchParams({ ...query, ...relayQuery }).toString();
  return baseUrl + path + (search && `?${search}`);
}

/** A call's stopping of something that belongs to a project, and not to whoever started it. */
export interface Interruption {
  /** The folder that it belongs to. */
  folder: string;
  about: Resource;
  /** Such as "restart the stack shop". */
  action: string;
}

export type Fields = Record<string, unknown>;

/** The call for what an answer left out. */
export interface More {
  note: string;
  tool: string;
  input: Fields;
}

type Subject = Record<string, string | undefined>;

export interface Tool<
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType = z.ZodType,
  ToolEffect extends Effect = Effect,
> extends Action {
  name: string;
  description: string;
  /** MCP clients choose which toolsets they are shown. */
  toolset: string;
  effect: ToolEffect;
  /** Marks a write that only adds, so that clients need not warn about it. */
  additive?: boolean;
  /** Marks a tool whose reach is whatever the caller's text makes it, as with a shell command. */
  openWorld?: boolean;
  /** Input fields that are never recorded. */
  secretFields?: readonly string[] | "all";
  /** Input fields that the audit trail keeps whole, where it cuts others short. */
  wholeFields?: readonly string[];
  /** Its answer can be large, and never sets one person's secret beside the text of someone who may not read it. */
  compressible?: boolean;
  /** It must work on a full disk too, where it cannot be recorded at once. */
  essential?: boolean;
  input: Input;
  output: Output;
  /** For a tool that came with JSON Schemas, which are published as they are. */
  published?: { input: JsonSchema; output: JsonSchema };
  /** What the answers plugin cannot tell from the names of the tool's fields. */
  forModels?: {
    /** In place of the usual defaults. */
    defaults?(asked: Fields): Partial<z.input<Input>>;
    more?(input: z.output<Input>, output: z.output<Output>, asked: Fields): More | undefined;
    /** Sentences on what this input left out, for an answer whose lists are all empty. */
    whyEmpty?(input: z.output<Input>): (string | false | undefined)[];
  };
  /** The resources that an input names. The caller must be allowed each of them. */
  resources?(input: z.output<Input>): Resource[];
  /** What it does to those, in the words of someone who is asked to allow it, such as "stop". */
  verb?: string;
  /** It does nothing to a resource that has ended, and says so. */
  onlyWhileAlive?: boolean;
  /** What a call would stop, where its `resources` do not tell a call policy. */
  interrupts?(
    input: z.output<Input>,
    context: CallContext,
  ): Interruption | undefined | Promise<Interruption | undefined>;
  /** Names for the input's ids, which the audit trail keeps since they may mean nothing afterwards. */
  subject?(input: z.output<Input>): Subject | Promise<Subject>;
  run(input: z.output<Input>, context: CallContext): z.output<Output> | Promise<z.output<Output>>;
}

export function defineTool<Input extends z.ZodType, Output extends z.ZodType, ToolEffect extends Effect>(
  tool: Tool<Input, Output, ToolEffect>,
): Tool<Input, Output, ToolEffect> {
  return tool;
}

// Model APIs refuse longer names, and any other characters.
const MAX_NAME_LENGTH = 64;

/** No built-in tool's name has two underscores in a row, so no later release can take a guest's. */
export function guestToolName(owner: string, tool: string): string {
  const name = `${owner}__${tool}`.replaceAll(/[^\w-]/g, "_");
  if (name.length <= MAX_NAME_LENGTH) return name;
  const digest = createHash("sha256").update(name).digest("hex").slice(0, 8);
  return `${name.slice(0, MAX_NAME_LENGTH - digest.length - 1)}_${digest}`;
}

export function isGuestToolName(name: string): boolean {
  return name.includes("__");
}

export type JsonSchema = Record<string, unknown>;

/** A tool as every door publishes it. */
export interface ToolDescription {
  name: string;
  description: string;
  effect: Effect;
  plugin_id: string;
  toolset: string;
  role: Action["role"];
  people_only: boolean;
  destructive: boolean;
  open_world: boolean;
  input_schema: JsonSchema;
  output_schema: JsonSchema;
}

export function describeTool(tool: Tool, pluginId: string): ToolDescription {
  return {
    name: tool.name,
    description: tool.description,
    effect: tool.effect,
    plugin_id: pluginId,
    toolset: tool.toolset,
    role: tool.role,
    people_only: tool.peopleOnly ?? false,
    destructive: tool.effect === "write" && !tool.additive,
    open_world: tool.openWorld ?? false,
    input_schema: tool.published?.input ?? toJsonSchema(tool.input, "input"),
    output_schema: tool.published?.output ?? toJsonSchema(tool.output, "output"),
  };
}

function toJsonSchema(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _dialect, ...jsonSchema } = z.toJSONSchema(schema, {
    io,
    override: ({ jsonSchema: node }) => {
      // These bounds come with every integer, and cost a model tokens without telling it anything.
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
      // Later releases may add output fields, and a client that validates must accept them.
      if (io === "output" && node.additionalProperties === false) delete node.additionalProperties;
    },
  });
  return jsonSchema;
}
