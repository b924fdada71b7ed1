import { LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  description: ReactNode;
  /** What to do next. */
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, description, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex h-full flex-col items-center justify-center p-6 text-center">
      <div className="mb-3 rounded-xl border bg-raised p-2.5 text-muted">
        <Icon className="size-5" strokeWidth={1.75} />
      </div>
      <h2 className="font-semibold">{title}</h2>
      <p className="mt-1 max-w-xs text-balance wrap-anywhere text-muted">{description}</p>
      {children && <div className="mt-4 flex flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}

interface ErrorStateProps {
  title: string;
  error: { message: string };
  onRetry: () => unknown;
}

export function ErrorState({ title, error, onRetry }: ErrorStateProps): ReactNode {
  return (
    <div role="alert" className="h-full">
      <EmptyState icon={TriangleAlert} title={title} description={error.message}>
        <Button onClick={onRetry}>Try again</Button>
      </EmptyState>
    </div>
  );
}

/** Fades in late, so that a quick answer causes no flicker. */
export function LoadingState({ label }: { label: string }): ReactNode {
  return (
    <output className="flex h-full items-center justify-center gap-2 p-6 text-muted transition-opacity delay-300 motion-reduce:duration-0 starting:opacity-0">
      <LoaderCircle className="size-4 motion-safe:animate-spin" />
      {label}
    </output>
  );
}
