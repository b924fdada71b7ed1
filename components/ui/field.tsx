import { clsx } from "clsx";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { GrowingTextArea } from "./growing-text-area";

const CONTROL =
  "w-full min-w-0 rounded-md border border-line-strong bg-canvas px-2 -outline-offset-1 aria-invalid:border-danger aria-invalid:outline-danger";

/** WebKit paints a list that has the system's arrow in the system's colours too. Two triangles make this one. */
const OWN_ARROW =
  "appearance-none truncate bg-[linear-gradient(45deg,transparent_50%,var(--color-muted)_50%),linear-gradient(135deg,var(--color-muted)_50%,transparent_50%)] bg-size-[4px_4px] bg-position-[right_12px_center,right_8px_center] bg-no-repeat pr-6 forced-colors:appearance-auto";

/** What is typed here is commands, paths and names, which a phone must not correct. */
const VERBATIM = { autoComplete: "off", autoCapitalize: "off", autoCorrect: "off", spellCheck: false };

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input className={clsx(CONTROL, "h-7 pointer-coarse:h-9", className)} {...VERBATIM} {...rest} />;
}

export function TextArea({ className, ...rest }: ComponentProps<typeof GrowingTextArea>): ReactNode {
  return (
    <GrowingTextArea
      className={clsx(CONTROL, "block max-h-48 min-h-14 py-1.5", className)}
      {...VERBATIM}
      {...rest}
    />
  );
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <select
      className={clsx(CONTROL, OWN_ARROW, "h-7 cursor-pointer pointer-coarse:h-9", className)}
      {...rest}
    />
  );
}

export interface ControlProps {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface FieldProps {
  label: string;
  /** Shown after the label, and no part of the control's name. */
  aside?: ReactNode;
  hint?: string;
  error?: string;
  /** Renders the control, with the props that tie it to its label and note. */
  children: (control: ControlProps) => ReactNode;
}

export function Field({ label, aside, hint, error, children }: FieldProps): ReactNode {
  const id = useId();
  const noteId = `${id}-note`;
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <div className="flex flex-wrap items-baseline gap-x-2 text-xs">
        <label htmlFor={id} className="font-medium wrap-anywhere">
          {label}
        </label>
        {aside}
      </div>
      {children({ id, "aria-describedby": noteId, "aria-invalid": Boolean(error) })}
      <div id={noteId} className="text-xs wrap-anywhere text-muted empty:hidden">
        {error ? (
          <p role="alert" className="wrap-anywhere text-danger">
            {error}
          </p>
        ) : (
          hint
        )}
      </div>
    </div>
  );
}

export function FormError({ children }: { children: string }): ReactNode {
  return (
    <p
      role="alert"
      className="flex gap-2 rounded-md border border-danger/30 bg-danger/5 px-2.5 py-2 text-danger"
    >
      <CircleAlert className="mt-0.75 size-3.5 shrink-0" />
      <span className="wrap-anywhere whitespace-pre-wrap">{children}</span>
    </p>
  );
}

export function FormWarning({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="flex gap-2 rounded-md border border-warning/30 bg-warning/5 px-2.5 py-2 text-warning">
      <TriangleAlert className="mt-0.75 size-3.5 shrink-0" />
      <span className="wrap-anywhere">{children}</span>
    </p>
  );
}
