import { PortholeError } from "./errors";
import type { ExtensionPoint } from "./extensions";
import type { ToolDescription } from "./tool";

/** A group of tools for agents. A model is shown only some groups, since each tool costs it tokens. */
export interface Toolset {
  name: string;
  /** What a model is told that it could ask for. Without this, the toolset is listed by default. */
  on_request?: string;
  /** Porthole's own chats get it unasked, since their users cannot change what is listed. */
  in_chats?: boolean;
  /** It is listed beside whichever are chosen, since their answers may point to it. */
  always?: boolean;
  /** For one whose tools come from servers that start in the background. Waits for those, and names any that are late. */
  stillConnectingAt?: (deadline: AbortSignal) => Promise<string[]>;
}

export const toolsetsPoint: ExtensionPoint<Toolset> = {
  id: "porthole.toolsets",
  description: "Groups of tools, which an agent is shown by default or on request.",
  nameOf: (toolset) => toolset.name,
};

export function defaultNames(toolsets: Toolset[]): string[] {
  return toolsets.filter(({ on_request }) => !on_request).map(({ name }) => name);
}

export function chatNames(toolsets: Toolset[]): string[] {
  return toolsets.filter(({ on_request, in_chats }) => !on_request || in_chats).map(({ name }) => name);
}

/** `request` names toolsets, with commas, and may say "default" and "all". */
export function inToolsets(
  tools: ToolDescription[],
  toolsets: Toolset[],
  request: string,
): ToolDescription[] {
  const names = request
    .split(",")
    .map((name) => name.trim().toLowerCase())
    .flatMap((name) => (name === "default" ? defaultNames(toolsets) : name));
  if (names.includes("all")) return tools;
  const known = toolsets.map(({ name }) => name);
  const listed = [...names, ...toolsets.filter(({ always }) => always).map(({ name }) => name)];
  if (names.some((name) => known.includes(name) || tools.some(({ toolset }) => toolset === name)))
    return tools.filter(({ toolset }) => listed.includes(toolset));
  throw new PortholeError(
    "invalid_input",
    `There is no such toolset. Choose among default, all, ${known.join(", ")}.`,
  );
}
