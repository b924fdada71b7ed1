import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { PlainButton } from "../ui/button";
import { useStarts } from "./use-starts";

/** Fills a list pane with its children and, under them, what the project offers to start. */
export function WithQuickStarts({ children }: { children: ReactNode }): ReactNode {
  const { starts, problems } = useStarts();
  return (
    <div className="flex h-full flex-col">
      <div className="min-h-0 flex-1">{children}</div>
      {starts.length + problems.length > 0 && (
        <section
          aria-label="Start from this project"
          className="max-h-[min(50%,15.25rem)] overflow-y-auto border-t p-1.5"
        >
          <h2 className="px-2 py-1 text-xs font-medium text-muted">Start from this project</h2>
          {starts.map(({ id, label, detail, icon: Icon, run }) => (
            <PlainButton
              key={id}
              aria-label={`Start ${label}`}
              onClick={run}
              className="group flex h-7 w-full cursor-pointer items-center gap-2 rounded-md px-2 text-left hover:bg-hover pointer-coarse:h-9"
            >
              <Icon className="size-3.5 shrink-0 text-muted" />
              <span className="truncate">{label}</span>
              <span title={detail} className="flex-1 truncate text-xs text-muted">
                {detail}
              </span>
              <Play className="size-3 shrink-0 text-muted group-hover:text-accent" />
            </PlainButton>
          ))}
          {problems.map((problem) => (
            <p key={problem} className="px-2 py-1 text-xs wrap-anywhere text-warning">
              {problem}
            </p>
          ))}
        </section>
      )}
    </div>
  );
}
