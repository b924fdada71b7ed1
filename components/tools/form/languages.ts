import { snippetCompletion } from "@codemirror/autocomplete";
import { javascript, typescriptLanguage } from "@codemirror/lang-javascript";
import { placeholder } from "@codemirror/view";
import { kotlin } from "./kotlin-language";

const JAVASCRIPT_HELPERS = [
  snippetCompletion('read("${tool}", {${}})', { label: "read", detail: "a tool that only reads" }),
  snippetCompletion('write("${tool}", {${}})', { label: "write", detail: "any other tool" }),
  snippetCompletion("onUi(() => ${document.title})", { label: "onUi", detail: "a function, in the page" }),
];

const KOTLIN_HELPERS = [
  { label: "project", detail: "the one that had the focus" },
  { label: "scope", detail: "a Disposable that ends with the script" },
  snippetCompletion("read { ${} }", { label: "read", detail: "in a read action" }),
  snippetCompletion("write { ${} }", { label: "write", detail: "in a write action" }),
  snippetCompletion("onEdt { ${} }", { label: "onEdt", detail: "on the UI thread" }),
  snippetCompletion("onDispose { ${} }", { label: "onDispose", detail: "when the script has ended" }),
];

/** For each language: its highlighting, its helpers and an example. */
export const LANGUAGE_SUPPORT = {
  javascript: [
    javascript({ typescript: true }),
    typescriptLanguage.data.of({ autocomplete: JAVASCRIPT_HELPERS }),
    placeholder('read("list_processes").processes.map(({ command }) => command)'),
  ],
  kotlin: [kotlin, kotlin.data.of({ autocomplete: KOTLIN_HELPERS }), placeholder("read { project?.name }")],
};
