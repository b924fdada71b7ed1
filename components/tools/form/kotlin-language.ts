import { StreamLanguage, type StringStream } from "@codemirror/language";

const KEYWORDS = new Set(
  `abstract as break by catch class companion const continue data do else enum false finally for fun if import in
  infix inline interface internal is lateinit null object open operator override package private protected public
  return sealed super suspend this throw true try typealias val var vararg when while`.split(/\s+/),
);

interface State {
  /** Kotlin's comments nest. */
  commentDepth: number;
  isInRawText: boolean;
}

/** Enough of Kotlin to colour it. A template is coloured as the text that it is in. */
export const kotlin = StreamLanguage.define<State>({
  name: "kotlin",
  startState: () => ({ commentDepth: 0, isInRawText: false }),
  languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } } },
  token,
});

function token(stream: StringStream, state: State): string | null {
  if (state.isInRawText) {
    state.isInRawText = !stream.match(/^.*?"{3,}/);
    if (state.isInRawText) stream.skipToEnd();
    return "string";
  }
  if (stream.match("/*")) {
    state.commentDepth += 1;
    return "comment";
  }
  if (state.commentDepth > 0) {
    if (stream.match("*/")) state.commentDepth -= 1;
    else stream.next();
    return "comment";
  }
  if (stream.match(/^\/\/.*/)) return "comment";
  state.isInRawText = Boolean(stream.match('"""'));
  if (state.isInRawText || stream.match(/^(["'])(\\.|(?!\1).)*\1?/)) return "string";
  if (stream.match(/^\d\w*(\.\d\w*)?/)) return "number";
  if (!stream.match(/^[\p{L}_][\p{L}\w]*/u)) {
    stream.next();
    return null;
  }
  if (KEYWORDS.has(stream.current())) return "keyword";
  return /^\p{Lu}/u.test(stream.current()) ? "typeName" : null;
}
