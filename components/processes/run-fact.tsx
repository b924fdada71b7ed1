import { clsx } from "clsx";
import type { ReactNode } from "react";

interface FactProps {
  label: string;
  className?: string;
  children: ReactNode;
}

export function Fact({ label, className, children }: FactProps): ReactNode {
  return (
    <div className={clsx("min-w-0", className)}>
      <dt className="sr-only">{label}</dt>
      <dd className="flex items-center gap-1">{children}</dd>
    </div>
  );
}
