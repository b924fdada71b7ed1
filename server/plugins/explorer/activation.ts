/** An extension's error can hold anything, a secret too. So the index's rows have a stand-in for it. */
import type { PluginModel } from "./model";
import type { PluginInfo } from "./schemas";

const WITHHELD = "Operators can read the error, and so can an agent that has itself attached the IDE.";

export function activationOf({ activation, activation_error }: PluginModel): PluginInfo["activation"] {
  return activation && activation_error !== undefined ? { ...activation, error: WITHHELD } : activation;
}

export function failureOf({ id, activation, warnings }: PluginModel, error = WITHHELD): string {
  if (activation?.state !== "failed") return warnings.join(" ");
  return `${id} failed to activate${activation.event ? ` on ${activation.event}` : ""}. ${error}`;
}
