import type { StackInfo } from "../schemas";
import type { PortClaim } from "./choice";
import { portVariable } from "./variables";

/** What a stack's status says of its ports. */
export function portsInfo(claims: PortClaim[]): Pick<StackInfo, "ports" | "moved_ports" | "warnings"> {
  const current = claims.filter(({ isRetired }) => !isRetired);
  const named = current.filter(({ usual }) => usual === undefined);
  const lost = named.flatMap(({ name, port: to, lost: from }) => (from ? { name, from, to } : []));
  const moved = current.flatMap(({ name, port: to, usual: from = to }) =>
    from === to ? [] : { name, from, to },
  );

  const warnings = lost.map(
    ({ name, from, to }) => `Another program took port ${from}, so ${portVariable(name)} is now ${to}.`,
  );
  const list = moved.map(({ name, from, to }) => `${name} has PORT ${to} instead of ${from}`).join(", ");
  if (list) warnings.push(`The usual ports were taken, so ${list}.`);
  return {
    ports: Object.fromEntries(named.map(({ name, port }) => [name, port])),
    moved_ports: warnings.length > 0 ? [...lost, ...moved] : undefined,
    warnings,
  };
}

/** Starting one service again would not help, since a named port stays while any other runs. */
export function adviceOnTaken(taken: PortClaim[]): string | undefined {
  const list = taken.map(({ name, port }) => `${port} (${portVariable(name)})`).join(", ");
  return list ? `Another program has port ${list}. Restart the whole stack to get a free one.` : undefined;
}
