import type { ReactNode } from "react";
import type { StackInfo } from "@/server/plugins/stacks/schemas";

/** The ports that Porthole has chosen for a stack. */
export function StackPorts({ stack: { ports, moved_ports: moved = [] } }: { stack: StackInfo }): ReactNode {
  const all = Object.entries({ ...ports, ...Object.fromEntries(moved.map(({ name, to }) => [name, to])) });
  if (all.length === 0) return null;
  return (
    <ul aria-label="Ports" className="flex w-full flex-wrap gap-x-3.5 text-xs leading-5 text-muted">
      {all.map(([name, port]) => {
        const from = moved.find((one) => one.name === name)?.from;
        return (
          <li key={name}>
            {name} <span className="font-mono text-ink">{port}</span>
            {from && <span className="text-warning"> ({from} was taken)</span>}
          </li>
        );
      })}
    </ul>
  );
}
