import { quote } from "shlex";
import type { JsonObject } from "@/shared/json";

/** The shell that runs it supplies the token. */
export function curlCommand(url: string, input: JsonObject): string {
  const headers = `-H "Authorization: Bearer $PORTHOLE_TOKEN" -H 'Content-Type: application/json'`;
  return `curl ${headers} -d ${quoteInput(input)} ${quote(url)}`;
}

export function cliCommand(tool: string, input: JsonObject, host?: string): string {
  return `porthole call ${host ? `--on ${quote(host)} ` : ""}${tool.startsWith("-") ? "-- " : ""}${quote(tool)} ${quoteInput(input)}`;
}

/** JSON leaves DEL and the C1 controls bare, and a terminal would act on them when they are pasted. */
function quoteInput(input: JsonObject): string {
  const escape = (control: string): string => `\\u00${control.charCodeAt(0).toString(16)}`;
  return quote(JSON.stringify(input).replaceAll(/[\u007f-\u009f]/g, escape));
}
