import { Plus, X } from "lucide-react";
import type { ClipboardEvent, ReactNode } from "react";
import { flushSync } from "react-dom";
import { parseDotenv } from "@/shared/dotenv";
import { Button } from "../ui/button";
import { Input } from "../ui/field";
import type { Secret } from "./mount-draft";

interface SecretRowsProps {
  label: string;
  noun: "variable" | "header";
  secrets: Secret[];
  /** The stored values cannot be kept. */
  isMoved: boolean;
  error?: string;
  onChange: (secrets: Secret[]) => void;
}

/** Names with values that can be written, and never read back. */
export function SecretRows({ label, noun, secrets, isMoved, error, onChange }: SecretRowsProps): ReactNode {
  const storedPrompt = isMoved ? "Enter it again" : "Unchanged";
  const add = (button: HTMLElement): void => {
    flushSync(() => onChange([...secrets, { name: "", value: "", stored: false }]));
    button.previousElementSibling?.querySelector("input")?.focus();
  };

  const pasteLines = (event: ClipboardEvent, index: number): void => {
    const { variables, badLines } = parseDotenv(event.clipboardData.getData("text"));
    const pasted = Object.entries(variables).map(([name, value]) => ({ name, value, stored: false }));
    if (pasted.length === 0 || badLines.length > 0) return;
    event.preventDefault();
    onChange(secrets.toSpliced(index, 1, ...pasted));
  };

  return (
    <div role="group" aria-label={label} className="flex flex-col items-start gap-1.5">
      <span className="text-xs font-medium">{label}</span>
      {secrets.map((secret, index) => (
        <div key={index} className="flex w-full gap-1.5">
          <Input
            aria-label={`Name of ${noun} ${index + 1}`}
            placeholder={noun === "header" ? "Authorization" : "API_KEY"}
            value={secret.name}
            readOnly={secret.stored}
            onChange={({ target }) => onChange(secrets.with(index, { ...secret, name: target.value }))}
            onPaste={(event) => !secret.name && !secret.value && pasteLines(event, index)}
            className="max-w-2/5 font-mono read-only:bg-hover"
          />
          <Input
            type="password"
            // Browsers ignore "off" here, and would fill in the token of the sign-in page.
            autoComplete="new-password"
            aria-label={`Value of ${noun} ${index + 1}`}
            placeholder={secret.stored ? storedPrompt : "Value"}
            value={secret.value}
            onChange={({ target }) => onChange(secrets.with(index, { ...secret, value: target.value }))}
          />
          <Button
            variant="icon"
            icon={X}
            aria-label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(secrets.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button icon={Plus} onClick={({ currentTarget }) => add(currentTarget)}>
        Add a {noun}
      </Button>
      {error ? (
        <p role="alert" className="text-xs wrap-anywhere text-danger">
          {error}
        </p>
      ) : (
        <p className="text-xs text-muted">
          Saved values are never shown again.
          {noun === "variable" && " A name field takes pasted KEY=VALUE lines."}
        </p>
      )}
    </div>
  );
}
