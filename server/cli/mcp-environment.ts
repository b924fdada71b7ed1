import { isObject } from "../../shared/json";
import { AMBIENT_ENVIRONMENT, LEADING_PATH } from "../plugins/processes/environment";
import type { Client } from "./client";

const TAKE_ENVIRONMENT = new Set(["launch_process", "stack_up", "stack_inspect"]);

/** Puts the MCP client's variables under those that a call gives. Bad input is left for the tool to refuse. */
export function withClientEnvironment(
  client: Client,
  tool: string,
  input: unknown,
): { input: unknown; metadata?: Record<string, string> } {
  if (!TAKE_ENVIRONMENT.has(tool.replaceAll(".", "_")) || !isObject(input)) return { input };
  const { environment = {} } = input;
  const shell = client.shellEnvironment();
  if (!shell || !isObject(environment)) return { input };
  // A client that the desktop started has a bare PATH, which must not hide the profile's.
  const { PORTHOLE_TOKEN: _token, PATH = "", ...shared } = shell;
  return {
    input: { ...input, environment: { ...shared, [LEADING_PATH]: PATH, ...environment } },
    metadata: input.environment ? undefined : { [AMBIENT_ENVIRONMENT]: "true" },
  };
}
