import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { PalettePart } from "../shell/in-palette";
import { Button } from "./button";
import { copyText } from "./clipboard";

export function Code({ children }: { children: string }): ReactNode {
  return (
    <code className="rounded bg-hover px-1 py-px font-mono text-xs whitespace-nowrap text-ink">
      {children}
    </code>
  );
}

interface CodeBlockProps {
  /** What the text is, such as "Token". */
  label: string;
  caption: ReactNode;
  text: string;
  /** False while the text still holds a placeholder. */
  ready?: boolean;
  /** Longer text is shown cut short, and still copied whole. */
  maxShown?: number;
}

export function CodeBlock({
  label,
  caption,
  text,
  ready = true,
  maxShown = Infinity,
}: CodeBlockProps): ReactNode {
  return (
    <figure aria-label={label} className="overflow-hidden rounded-lg border">
      <figcaption className="flex items-center justify-between gap-2 border-b bg-panel py-1 pr-1 pl-3 text-xs text-muted">
        <span className="wrap-anywhere">{caption}</span>
        <PalettePart name={label}>
          <Button variant="ghost" icon={Copy} disabled={!ready} onClick={() => void copyText(text, label)}>
            Copy
          </Button>
        </PalettePart>
      </figcaption>
      <pre className="p-3 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap">
        {text.slice(0, maxShown)}
      </pre>
      {text.length > maxShown && (
        <p className="border-t bg-panel px-3 py-2 text-xs text-muted">
          {(text.length - maxShown).toLocaleString()} more characters are not shown. Copy takes them all.
        </p>
      )}
    </figure>
  );
}
