import type { ReactNode } from "react";
import type { ToolInputs } from "../api/client";

export interface ListProps {
  /** Those of the IDE's projects. */
  folders: string[];
  onOpen: (place: ToolInputs["editor_open"]) => void;
}

/** Within its project. With several projects, it starts with the name of that one's folder. */
export function shortPath(path: string, folders: string[]): string {
  const folder = folders.find((one) => path.startsWith(`${one}/`));
  if (!folder) return path;
  return path.slice((folders.length > 1 ? folder.lastIndexOf("/") : folder.length) + 1);
}

export function Heading({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="mb-1.5 flex flex-wrap items-baseline gap-x-3">
      <h2 className="font-semibold">{title}</h2>
      <p role="status" className="text-muted">
        {children}
      </p>
    </div>
  );
}

export function Rows({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className="divide-y overflow-hidden rounded-lg border empty:hidden">
      {children}
    </ul>
  );
}

interface RowProps {
  path: string;
  isCurrent?: boolean;
  onChoose: () => void;
  children: ReactNode;
}

/** What is not a file on the box, such as an untitled one, cannot be opened by its path. */
export function Row({ path, isCurrent, onChoose, children }: RowProps): ReactNode {
  return (
    <li>
      <button
        type="button"
        title={path}
        disabled={!path.startsWith("/")}
        aria-current={isCurrent || undefined}
        onClick={onChoose}
        className="flex w-full items-start gap-2 px-3 py-1.5 text-left -outline-offset-2 enabled:cursor-pointer enabled:hover:bg-hover aria-[current]:bg-selected pointer-coarse:py-2.5"
      >
        {children}
      </button>
    </li>
  );
}
