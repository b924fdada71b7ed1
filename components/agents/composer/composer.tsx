import { clsx } from "clsx";
import { ArrowUp, CircleStop, ImagePlus, ListEnd } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import type { ChatControls } from "@/server/plugins/agents/schemas";
import type { Draft } from "../../api/drafts";
import { Button } from "../../ui/button";
import { FormError } from "../../ui/field";
import { GrowingTextArea } from "../../ui/growing-text-area";
import { IconButton } from "../../ui/icon-button";
import { isForInputMethod } from "../../ui/input-method";
import { Thumbnail } from "../thumbnails";
import { useAttaching } from "./use-attaching";
import { useDraft } from "./use-draft";
import { type Suggestion, useSuggestions } from "./use-suggestions";

export type OutgoingMessage = Pick<Draft, "text" | "mentions" | "images">;

interface ComposerProps {
  draftKey: string;
  directory: string;
  commands?: ChatControls["commands"];
  /** The message stays in the box until this resolves. */
  onSend: (message: OutgoingMessage) => Promise<unknown>;
  /** Given while a turn is under way. */
  onStop?: () => void;
  disabled?: boolean;
  /** Controls for the row under the text. */
  children: ReactNode;
}

export function Composer({
  draftKey,
  directory,
  commands = [],
  onSend,
  onStop,
  disabled,
  children,
}: ComposerProps): ReactNode {
  const { draft, change: changeDraft } = useDraft(draftKey);
  const { text, mentions, images } = draft;
  const attaching = useAttaching(draftKey);
  const picker = useRef<HTMLInputElement>(null);
  const [sending, setSending] = useState<{ isPending?: boolean; error?: string }>({});
  const [choice, setChoice] = useState({ text: "", index: 0, isDismissed: false });
  const listId = useId();
  const { index, isDismissed } = choice.text === text ? choice : { index: 0, isDismissed: false };
  const found = useSuggestions(text, directory, commands);
  const suggestions = isDismissed ? [] : found;
  const canSend =
    (text.trim() !== "" || images.length > 0) && !disabled && !sending.isPending && !attaching.isPending;
  const error = attaching.error ?? sending.error;

  const accept = ({ text: word }: Suggestion): void =>
    changeDraft(() => ({
      text: text.replace(/\S*$/, () => `${word} `),
      mentions: word.startsWith("@") ? [...new Set([...mentions, word.slice(1)])] : mentions,
    }));
  const send = async (): Promise<void> => {
    if (!canSend) return;
    setSending({ isPending: true });
    attaching.clearError();
    try {
      await onSend({ text, images, mentions: mentions.filter((path) => text.includes(`@${path}`)) });
      // What was added meanwhile is the start of the next message.
      changeDraft((now) => ({
        text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
        images: now.images.filter((image) => !images.includes(image)),
        mentions: now.text === text ? [] : now.mentions,
      }));
      setSending({});
    } catch (refusal) {
      setSending({ error: (refusal as Error).message });
    }
  };
  const onPaste = (event: ClipboardEvent): void => {
    const { files, types } = event.clipboardData;
    // A spreadsheet puts a picture of its cells beside their text, and both are then taken.
    if (files.length > 0 && !types.includes("text/plain")) event.preventDefault();
    attaching.attach(files);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isForInputMethod(event) || event.shiftKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const active = suggestions[index];
    if (active && step)
      setChoice({ text, isDismissed, index: (index + step + suggestions.length) % suggestions.length });
    else if (active && event.key === "Escape") setChoice({ text, index, isDismissed: true });
    else if (active && (event.key === "Tab" || event.key === "Enter")) accept(active);
    // A phone has no Shift, so there Enter makes a new line.
    else if (event.key === "Enter" && !matchMedia("(pointer: coarse)").matches) void send();
    else return;
    event.preventDefault();
  };

  return (
    <div className="relative flex flex-col gap-2">
      {suggestions.length > 0 && (
        <div
          id={listId}
          role="listbox"
          aria-label="Suggestions"
          className="absolute inset-x-0 bottom-full z-10 mb-1 rounded-lg border border-line-strong bg-raised p-1 shadow-lg"
        >
          {suggestions.map((suggestion, position) => (
            <button
              key={suggestion.text}
              id={`${listId}-${position}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={position === index}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => accept(suggestion)}
              className={clsx(
                "flex h-7 w-full cursor-pointer items-center gap-3 rounded-md px-2 text-xs pointer-coarse:h-9",
                position === index && "bg-selected",
              )}
            >
              <span className="truncate font-mono">{suggestion.text}</span>
              <span className="flex-1 truncate text-left text-muted">{suggestion.detail}</span>
            </button>
          ))}
        </div>
      )}
      {error && <FormError>{error}</FormError>}
      <div
        className={clsx(
          "rounded-xl border bg-raised has-[textarea:focus]:border-accent",
          attaching.isDragging ? "border-dashed border-accent" : "border-line-strong",
        )}
      >
        <div className="flex flex-wrap gap-3 px-3 pt-3 empty:hidden">
          {images.map((image, at) => (
            <Thumbnail
              key={at}
              image={image}
              name={`attached image ${at + 1}`}
              onRemove={() =>
                changeDraft((now) => ({ images: now.images.filter((other) => other !== image) }))
              }
            />
          ))}
        </div>
        <GrowingTextArea
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={suggestions.length > 0 ? listId : undefined}
          aria-activedescendant={suggestions.length > 0 ? `${listId}-${index}` : undefined}
          placeholder={`Ask something. @ mentions a file${commands.length > 0 ? ", / runs a command" : ""}.`}
          value={text}
          onChange={({ target }) => changeDraft(() => ({ text: target.value }))}
          onPaste={onPaste}
          onKeyDown={onKeyDown}
          className="block max-h-[30dvh] min-h-12 w-full px-3 pt-2.5 outline-none"
        />
        <div className="flex items-end gap-1.5 p-1.5">
          <div className="flex min-w-0 grow flex-wrap items-center gap-1.5">{children}</div>
          <input
            ref={picker}
            type="file"
            accept="image/*"
            multiple
            hidden
            onChange={({ target }) => {
              attaching.attach(target.files);
              // So that the same file can be chosen again.
              target.value = "";
            }}
          />
          <IconButton icon={ImagePlus} label="Attach images" onClick={() => picker.current?.click()} />
          <div className="flex flex-col gap-1.5 sm:flex-row">
            {onStop && (
              <Button variant="danger" icon={CircleStop} onClick={onStop}>
                Stop
              </Button>
            )}
            <Button
              variant="primary"
              icon={onStop ? ListEnd : ArrowUp}
              disabled={!canSend}
              onClick={() => void send()}
            >
              {onStop ? "Queue" : "Send"}
            </Button>
          </div>
        </div>
      </div>
    </div>
  );
}
