/** Which tools a request describes. Any other can still be called by its name. */
import { jsonSchema, type JSONSchema7, tool, type ToolSet } from "ai";
import { z } from "zod";
import { isObject } from "../../../shared/json";
import { clipped } from "../../../shared/clipped";
import { briefInput } from "../../kernel/brief-schemas";
import { estimateTokens } from "../../kernel/tokens";
import { isGuestToolName, type JsonSchema, type ToolDescription } from "../../kernel/tool";
import { callsOf } from "./answer";
import type { Exchange } from "./exchanges";
import { foundNames, groupsOf } from "./find-tools";
import { OWN_TOOLS } from "./own-tools";

/** Always offered, with the fields that most calls need. `find_tools` loads the whole of one. */
const CORE = new Map([
  ["launch_process", ["command", "wait_for_completion", "name", "wait_for_pattern", "wait_for_port"]],
  ["list_processes", ["include_terminated"]],
  ["read_process_output", ["process_id", "tail_lines", "offset"]],
  ["kill_process", ["process_id"]],
]);
/** OpenAI refuses more than 128, and models choose badly long before that. */
const MAX_TOOLS = 64;
const MAX_LOADED_TOKENS = 16_000;
/** A text that names more tools is a listing, and no advice. */
const MAX_NAMED = 8;
const MAX_DESCRIPTION_LENGTH = 4000;

interface Offer {
  name: string;
  description: string;
  schema: JsonSchema;
}

/** The core, and as many as fit `room` of the tools that the chat has lately found, called or named. */
export function offeredTools(
  catalog: ToolDescription[],
  exchanges: Exchange[],
  { room, takesAnySchema }: { room: number; takesAnySchema: boolean },
): { tools: ToolSet; tokens: number } {
  const known = new Map(catalog.map((described) => [described.name, described]));
  const loaded: Offer[] = [];
  let left = Math.min(room, MAX_LOADED_TOKENS);
  for (const name of new Set(exchanges.toReversed().flatMap((exchange) => namesIn(exchange, known)))) {
    const described = known.get(name);
    if (!described) continue;
    const offer = wholeOffer(described, takesAnySchema);
    left -= tokensOf(offer);
    // The latest is offered whatever it costs, or a large tool could never be used.
    if (loaded.length > 0 && left < 0) break;
    if (loaded.push(offer) === MAX_TOOLS - OWN_TOOLS.size - CORE.size) break;
  }
  // In an order that use does not change, since providers cache the start of a request.
  const offers = new Map(
    [...coreOffers(catalog), ...loaded.toSorted((a, b) => a.name.localeCompare(b.name))].map((offer) => [
      offer.name,
      offer,
    ]),
  );
  const tools = [...offers.values()].map(({ name, description, schema }) => [
    name,
    tool({ description, inputSchema: jsonSchema(schema as JSONSchema7) }),
  ]);
  return {
    tools: Object.fromEntries(tools) as ToolSet,
    tokens: [...offers.values()].reduce((sum, offer) => sum + tokensOf(offer), 0),
  };
}

/** Many models can call only what they are offered, so a tool that an answer points to is loaded too. */
function namesIn(exchange: Exchange, known: Map<string, unknown>): string[] {
  const isLoadable = (name: string): boolean => known.has(name) && !CORE.has(name);
  const named = (text = ""): string[] =>
    [...new Set(text.match(/[\w-]+/g))]
      .filter((word) => word.includes("_") && isLoadable(word))
      .slice(0, MAX_NAMED);
  if (exchange.kind !== "reply") return named(exchange.item.summary ?? exchange.item.text);
  return callsOf(exchange).flatMap(({ toolName }, position) => {
    const { text = "" } = exchange.results[position] ?? {};
    if (toolName === "find_tools") return foundNames(text);
    return OWN_TOOLS.has(toolName) ? [] : [...[toolName].filter(isLoadable), ...named(text)];
  });
}

function coreOffers(catalog: ToolDescription[]): Offer[] {
  const own = [...OWN_TOOLS].map(([name, { description, input }]) => {
    const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
      io: "input",
      override: ({ jsonSchema: node }) => void delete node.maximum,
    });
    const groups =
      name === "find_tools" ? ` There are tools for logs, web pages, and: ${groupsOf(catalog)}.` : "";
    return { name, description: description + groups, schema: briefInput(schema) };
  });
  const ours = catalog.flatMap(({ name, description, input_schema }) => {
    const fields = CORE.get(name);
    if (!fields) return [];
    const { properties, required } = briefInput(input_schema);
    const kept = Object.entries(properties as JsonSchema).filter(([field]) => fields.includes(field));
    return { name, description, schema: { type: "object", properties: Object.fromEntries(kept), required } };
  });
  return [...own, ...ours];
}

function wholeOffer({ name, description, input_schema }: ToolDescription, takesAnySchema: boolean): Offer {
  if (!isGuestToolName(name)) return { name, description, schema: briefInput(input_schema) };
  const offer = {
    name,
    description: clipped(description, MAX_DESCRIPTION_LENGTH),
    schema: asObject(input_schema),
  };
  if (takesAnySchema) return offer;
  // The provider has refused a schema, so the model reads it as text.
  const properties = Object.fromEntries(
    Object.keys(offer.schema.properties as JsonSchema).map((field) => [field, {}]),
  );
  return {
    name,
    description: `${offer.description}\nIts input: ${JSON.stringify(input_schema)}`,
    schema: { type: "object", properties },
  };
}

/** Providers want a plain object at the top. The tool checks its own input, so alternatives can be merged. */
function asObject({ anyOf, oneOf, allOf, $schema: _dialect, ...schema }: JsonSchema): JsonSchema {
  const fields = [anyOf, oneOf, allOf, schema]
    .flat()
    .flatMap((part) => (isObject(part) && isObject(part.properties) ? Object.entries(part.properties) : []));
  return { ...schema, type: "object", properties: Object.fromEntries(fields) };
}

function tokensOf(offer: Offer): number {
  return estimateTokens(JSON.stringify(offer));
}
