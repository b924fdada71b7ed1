import { clsx } from "clsx";
import type { ReactNode } from "react";
import { serviceColour } from "../status";

const LONGEST_COLUMN = 20;

/** A column of a merged log. `among` is all the stack's services, whose order gives their colours. */
export function ServiceName({ name, among }: { name: string; among: string[] }): ReactNode {
  const width = Math.min(LONGEST_COLUMN, Math.max(...among.map(({ length }) => length)));
  return (
    <span
      title={name}
      style={{ width: `${width + 0.5}ch` }}
      className={clsx("max-w-1/4 shrink-0 truncate font-medium", serviceColour(among.indexOf(name)))}
    >
      {name}
    </span>
  );
}
