import { isTunnel } from "../../../shared/loopback";
import { isPreviewName } from "./names";
import type { Domain } from "./settings";

/** A preview's origin, for someone who reaches the dashboard at `baseUrl`. Undefined if it needs a port of its own. */
export function namedOrigin(name: string, baseUrl: string, domain: Domain | undefined): string | undefined {
  const parent = domain ?? (isTunnel(baseUrl) ? { name: "localhost" } : undefined);
  if (!parent) return undefined;
  const base = new URL(baseUrl);
  const port = parent.port ?? (parent.protocol ? "" : base.port);
  return new URL(`${parent.protocol ?? base.protocol}//${name}.${parent.name}:${port}`).origin;
}

/** The preview that a request's host name stands for, whether or not there is one of that name. */
export function nameIn(hostname: string, domain: Domain | undefined): string | undefined {
  const dot = hostname.indexOf(".");
  const [label, parent] = [hostname.slice(0, dot), hostname.slice(dot + 1)];
  return (parent === "localhost" || parent === domain?.name) && isPreviewName(label) ? label : undefined;
}

export function isUnderLocalhost({ hostname }: URL): boolean {
  return hostname.endsWith(".localhost");
}
