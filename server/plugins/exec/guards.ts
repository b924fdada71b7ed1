import { PortholeError } from "../../kernel/errors";
import type { ValuesOf } from "../../kernel/settings";
import type { execSettings } from "./settings";

type Settings = ValuesOf<typeof execSettings>["exec"];

export function requireEnabled({ enabled }: Settings): void {
  if (enabled) return;
  const fix = "An admin can turn them on in Settings, under Scripts, or with exec.enabled in config.yaml.";
  throw new PortholeError("forbidden", `Scripts are turned off. ${fix}`);
}

export type Language = "javascript" | "kotlin";

/** It catches slips, and not someone who means to get round it. */
export function requireNoneDenied(settings: Settings, text: string, what: string, language?: Language): void {
  const check = (key: "deny" | "deny_kotlin", fold: (text: string) => string): void => {
    const searched = fold(text);
    const found = settings[key].find((denied) => searched.includes(fold(denied)));
    if (found === undefined) return;
    const quoted = JSON.stringify(found);
    throw new PortholeError("forbidden", `${what} has ${quoted}, which is on the deny-list (exec.${key}).`);
  };
  check("deny", folded);
  if (language === "kotlin") check("deny_kotlin", foldedAsCode);
}

function folded(text: string): string {
  return text.toLowerCase().replaceAll(/\s+/g, " ");
}

/** In code, a space beside punctuation means nothing, and `a?.b`, `a!!.b` and `a::b` reach what `a.b` does. */
function foldedAsCode(text: string): string {
  return folded(text)
    .replaceAll(/ ?([^\w ]) ?/g, "$1")
    .replaceAll(/\?\.|!!\.|::/g, ".");
}
