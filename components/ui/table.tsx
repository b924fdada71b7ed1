import type { ReactNode } from "react";

export function Table({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="@container rounded-lg border px-1">
      <table
        aria-label={label}
        className="w-full table-fixed text-left tabular-nums [&_:is(td,th)]:h-8 [&_:is(td,th)]:truncate [&_:is(td,th)]:px-2 [&_tbody>tr]:border-t [&_th]:text-xs [&_th]:font-medium [&_th]:text-muted"
      >
        {children}
      </table>
    </div>
  );
}
