import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type ReactNode, useEffectEvent, useLayoutEffect, useRef } from "react";
import { LANGUAGE_SUPPORT } from "./languages";
import type { Language } from "./shape";

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--color-accent)" },
  { tag: [tags.string, tags.regexp], color: "var(--color-success)" },
  { tag: [tags.number, tags.typeName], color: "var(--color-warning)" },
  { tag: tags.comment, color: "var(--color-muted)" },
]);

const THEME = EditorView.theme({
  "&": { maxHeight: "60dvh" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "20px" },
  ".cm-content": { minHeight: "180px", caretColor: "var(--color-ink)", outline: "none" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--color-muted)" },
  ".cm-placeholder": { color: "var(--color-muted)" },
  ".cm-tooltip": { background: "var(--color-raised)", border: "1px solid var(--color-line-strong)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--color-selected)", color: "inherit" },
});

// Ctrl-Enter is left to the form, which runs the script, and Tab to the browser, so that the focus can leave.
const KEYS = [
  ...closeBracketsKeymap,
  ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
  ...historyKeymap,
];

const EXTENSIONS = [
  autocompletion({ icons: false }),
  bracketMatching(),
  closeBrackets(),
  history(),
  indentOnInput(),
  keymap.of(KEYS),
  lineNumbers(),
  syntaxHighlighting(COLOURS),
  EditorView.lineWrapping,
  THEME,
];

interface ScriptEditorProps {
  label: string;
  language: Language;
  value: string;
  onChange: (value: string) => void;
}

export function ScriptEditor({ label, language, value, onChange }: ScriptEditorProps): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const reportChange = useEffectEvent((text: string) => text !== value && onChange(text));

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: container.current ?? undefined,
      extensions: [
        LANGUAGE_SUPPORT[language],
        EXTENSIONS,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && reportChange(state.doc.toString()),
        ),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, language]);

  // The value also changes from outside, as when a recent call is brought back. A later effect could
  // run after the next key, and undo it.
  useLayoutEffect(() => {
    const view = editor.current;
    if (view && view.state.doc.toString() !== value)
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: value } });
  }, [label, language, value]);

  return (
    <div
      ref={container}
      className="rounded-md border border-line-strong bg-canvas text-xs -outline-offset-1 outline-accent focus-within:outline-2"
    />
  );
}
