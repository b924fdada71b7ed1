/**
 * Any line may be tried against these, so none may look far ahead and then fail: what is required comes
 * within a few lines, and the rest is optional.
 */
import { LEVELS } from "../../../../shared/log-records";
import { pattern, type TraceFormat } from "./format";
import { LEVEL_WORDS } from "./levels";
import { EXCEPTION } from "./lines";

const ERRORS = ["error", "fatal"] as const;

const REST = /[^\n]*\n/;
const INDENTED = pattern`(?:[ \t]${REST})*`;
/** The further lines of an exception's message. None of them looks like the start of another record. */
const MORE = pattern`(?:(?!\{"|\[?\d{2}|\[?(?:${LEVEL_WORDS.toUpperCase()})\b|\w+=|Traceback |${EXCEPTION}:)${REST}){0,30}?`;

/** A frame of Node, the JVM or .NET. */
const AT = pattern`[ \t]{1,40}at [^\n]*?(?::\d|\))${REST}`;
const JAVA_ERROR = /(?:[a-z_]\w{0,80}\.){1,12}[A-Z][\w$]*(?::[^\n]*)?/;
const JAVA_CAUSES = pattern`(?:Caused by: (?<cause>[^\n]*)\n(?:${MORE}${AT})?${INDENTED})*`;
/** Node prints an error's own properties in braces after its frames. */
const FRAMES = pattern`${AT}${INDENTED}(?:\}\n)?${JAVA_CAUSES}`;
const NODE_VERSION = pattern`Node\.js v\d${REST}`;

const TRACEBACK = /Traceback \(most recent call last\):\n/;
const PYTHON_ERROR = /[A-Za-z_][\w.<>]*(?::[^\n]*)?/;
const PYTHON_LINK = /\n(?:During handling of the above exception|The above exception was the direct cause)/;
const PYTHON = pattern`(?:${TRACEBACK}${INDENTED}${PYTHON_ERROR}\n${MORE}${PYTHON_LINK}${REST}\n)*${TRACEBACK}${INDENTED}(?:(?<error>${PYTHON_ERROR})\n)?`;

const GO_FRAME = pattern`\S[^\n]*\n\t[^\n]*\.(?:go|s):\d${REST}`;
const GOROUTINES = pattern`(?:\n?(?:goroutine \d+ |runtime stack:)${REST}(?:${GO_FRAME}|\.\.\.${REST})*)+`;

const RUBY_PLACE = /[^\s:][^\n:]{0,300}:\d+:in [`'][^'\n]*'/;
const RUBY_FRAMES = pattern`(?:\t(?:from |[ .]+\d+ levels)${REST})+`;

const NPM = /npm (?:error|ERR!)/;

const TRACES: Omit<TraceFormat, "kind">[] = [
  {
    name: "node-crash",
    pattern: pattern`(?:/|file:|node:|\[(?:eval|stdin)\])[^\n]*:\d+\n${REST}[ \t]*\^+ *\n\n*(?<error>[^\n]*)\n(?:${MORE}${FRAMES}(?:\n${NODE_VERSION})?|${MORE}${NODE_VERSION})?`,
  },
  {
    name: "java-crash",
    pattern: pattern`Exception in thread "[^\n]*?" (?<error>[^\n]*)\n(?:${MORE}${FRAMES})?`,
  },
  { name: "java", pattern: pattern`(?<error>${JAVA_ERROR})\n${MORE}${FRAMES}`, joins: LEVELS },
  {
    name: "node",
    pattern: pattern`(?:Uncaught |Unhandled exception\. )?(?<error>${EXCEPTION}(?::[^\n]*)?)\n${MORE}${FRAMES}`,
    joins: ERRORS,
  },
  { name: "frames", pattern: FRAMES, joins: "any" },

  { name: "python-thread", pattern: pattern`Exception in (?:thread|ASGI) ${REST}${PYTHON}` },
  // A traceback that nothing caught begins at the top of the program. It is no part of a warning before it.
  {
    name: "python-crash",
    pattern: pattern`(?=${TRACEBACK}[^\n]*, in (?:<module>|_run_module_as_main)\n)${PYTHON}`,
    joins: ERRORS,
  },
  // After a line at the level info, such as a request's, it is more often a failure that nobody logged.
  { name: "python-traceback", pattern: PYTHON, joins: LEVELS.filter((level) => level !== "info") },
  {
    name: "python-group",
    pattern: pattern`  \+ Exception Group ${TRACEBACK}(?:  \|  ${REST})*(?:  \| (?<error>[^\n]*)\n)?${INDENTED}`,
    joins: ERRORS,
  },
  {
    name: "python-syntax",
    pattern: pattern`  File "[^\n]*", line \d+\n(?:[ \t]${REST}){0,4}(?<error>\w+Error: [^\n]*)\n`,
  },

  {
    name: "go-panic",
    pattern: pattern`(?<error>(?:panic|fatal error): [^\n]*)\n${MORE}${GOROUTINES}(?:exit status \d+\n)?`,
  },
  { name: "go-frames", pattern: pattern`${GOROUTINES}|${GO_FRAME}+`, joins: "any" },

  {
    name: "rust-panic",
    pattern: pattern`thread '[^'\n]*' (?:\(\d+\) )?panicked at (?:[^\n]*:\n)?(?<error>[^\n]*)\n(?:${MORE}(?=stack backtrace:|note: run with))?(?:stack backtrace:\n)?${INDENTED}(?:note: ${REST})?`,
  },
  {
    name: "rust-causes",
    pattern: pattern`(?:Caused by|Stack backtrace):\n[ \t]${REST}${INDENTED}`,
    joins: "any",
  },

  {
    name: "ruby",
    pattern: pattern`${RUBY_PLACE}: (?<error>[^\n]*)\n(?:${MORE}${RUBY_FRAMES})?(?:${RUBY_PLACE}: (?<cause>[^\n]*)\n(?:${MORE}${RUBY_FRAMES})?)*`,
  },
  { name: "ruby-frames", pattern: pattern`(?:[ \t]{0,8}(?:from )?${RUBY_PLACE}\n)+`, joins: "any" },

  // npm tells of one failure in many lines.
  {
    name: "npm-error",
    pattern: pattern`(?=${NPM})(?:${NPM} code ${REST})?(?:(?<error>${NPM}[^\n]*)\n)?(?:${NPM}${REST})*`,
  },
];

export const TRACE_FORMATS = TRACES.map((trace): TraceFormat => ({ kind: "trace", ...trace }));
