import { commands } from "vscode";
import { messageOf, PortholeError } from "../../../server/kernel/errors";
import type { Input, Output } from "../../protocol/messages";
import { fromJson, toJson } from "./command-values";

export async function runCommand({
  id,
  arguments: values,
  timeoutMs,
}: Input<"runCommand">): Promise<Output<"runCommand">> {
  const revived = values.map(fromJson);
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    const message =
      `The command ${id} did not return in ${timeoutMs} ms, and may still be running. ` +
      "It may be waiting for an answer in the window. Otherwise raise timeout_ms.";
    timer = setTimeout(() => reject(new PortholeError("unavailable", message)), timeoutMs);
  });
  try {
    return toJson(await Promise.race([commands.executeCommand(id, ...revived), late]));
  } catch (error) {
    if (error instanceof PortholeError) throw error;
    if (messageOf(error) === `command '${id}' not found`)
      throw new PortholeError("not_found", `This window has no command ${id}. See ide_list_commands.`);
    throw new PortholeError("conflict", `The command ${id} failed: ${messageOf(error)}`);
  } finally {
    clearTimeout(timer);
  }
}
