import { PortholeError } from "../../kernel/errors";
import type { ValuesOf } from "../../kernel/settings";
import type { execSettings } from "./settings";

type Settings = ValuesOf<typeof execSettings>["exec"];

export function requireEnabled({ enabled }: Settings): void {
  if (enabled) return;
  const fix = "An admin can turn them on in Settings, under Scripts, or with exec.enabled in config.yaml.";
  throw new PortholeError("forbidden", `Scripts are turned off. ${fix}`);
}

/** It catches slips, and not someone who means to get round it. */
export function requireNoneDenied({ deny }: Settings, text: string, what: string): void {
  const searched = folded(text);
  const found = deny.find((denied) => searched.includes(folded(denied)));
  if (found === undefined) return;
  const quoted = JSON.stringify(found);
  throw new PortholeError("forbidden", `${what} has ${quoted}, which is on the deny-list (exec.deny).`);
}

function folded(text: string): string {
  return text.toLowerCase().replaceAll(/\s+/g, " ");
}
