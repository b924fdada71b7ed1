import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import type { PageDialog } from "@/server/plugins/inspector/schemas";
import { useClient } from "../../api/provider";
import { Button } from "../../ui/button";
import { Input } from "../../ui/field";
import { revealBidi } from "../../ui/reveal";
import { isForInputMethod } from "../../ui/input-method";
import { reporting } from "../use-pages";

const WORDS: Record<PageDialog["type"], { title: string; yes: string; no?: string }> = {
  alert: { title: "The page says", yes: "OK" },
  confirm: { title: "The page asks", yes: "OK", no: "Cancel" },
  prompt: { title: "The page asks", yes: "OK", no: "Cancel" },
  beforeunload: { title: "Leave the page?", yes: "Leave", no: "Stay" },
};

/** Covers only the picture, so that a page which asks without end can still be closed. */
export function PageDialogPanel({ pageId, dialog }: { pageId: string; dialog: PageDialog }): ReactNode {
  const { sequence, type, message, default_text } = dialog;
  const { title, yes, no } = WORDS[type];
  const [typed, setTyped] = useState<string>();
  const answering = useMutation(
    useClient().tools.ui_answer_dialog.mutationOptions({ ...reporting, gcTime: 0 }),
  );
  const isAnswered = answering.isPending || answering.isSuccess;
  const answer = (accept: boolean): void => {
    if (!isAnswered) answering.mutate({ page_id: pageId, sequence, accept, text: typed });
  };

  const id = useId();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const before = document.activeElement;
    const first = form.current?.querySelector<HTMLElement>("input, [type=submit]");
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => {
      if (document.activeElement === document.body && before instanceof HTMLElement) before.focus();
    };
  }, []);

  return (
    <div
      role="presentation"
      onKeyDown={(event) => event.key === "Escape" && !isForInputMethod(event) && answer(false)}
      className="absolute inset-0 flex items-start justify-center bg-scrim p-3"
    >
      <form
        ref={form}
        role="dialog"
        aria-labelledby={`${id}-title`}
        aria-describedby={`${id}-message`}
        onSubmit={(event) => {
          event.preventDefault();
          answer(true);
        }}
        className="flex max-h-full w-full max-w-sm flex-col gap-2 overflow-y-auto rounded-xl border border-line-strong bg-raised p-3 shadow-2xl"
      >
        <h2 id={`${id}-title`} className="font-semibold">
          {title}
        </h2>
        <p id={`${id}-message`} className="wrap-anywhere whitespace-pre-wrap empty:hidden">
          {type === "beforeunload" ? "Changes that you made may not be saved." : revealBidi(message)}
        </p>
        {type === "prompt" && (
          <Input
            aria-label="Answer"
            value={typed ?? default_text}
            onChange={(event) => setTyped(event.target.value)}
            className="shrink-0"
          />
        )}
        <div className="flex justify-end gap-2">
          {no && <Button onClick={() => answer(false)}>{no}</Button>}
          <Button type="submit" variant="primary">
            {yes}
          </Button>
        </div>
      </form>
    </div>
  );
}
