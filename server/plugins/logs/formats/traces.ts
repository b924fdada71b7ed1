/**
 * tests/logs/samples.ts has an example of each. Any line may be tried against these, so none may look far ahead
 * and then fail: what is required comes within a few lines, and the rest is optional.
 */
import { LEVELS } from "../../../../shared/log-records";
import { pattern, type TraceFormat } from "./format";
import { LEVEL_WORDS } from "./levels";
import { EXCEPTION } from "./lines";

type Trace = Omit<TraceFormat, "kind">;

const ERRORS = ["error", "fatal"] as const;
/** After a line at the level info, such as a request's, a trace is more often a failure that nobody logged. */
const ALL_BUT_INFO = LEVELS.filter((level) => level !== "info");

const REST = /[^\n]*\n/;
const INDENTED = pattern`(?:[ \t]${REST})*`;
const ERROR = /(?<error>[^\n]*)\n/;
const CAUSE = /(?<cause>[^\n]*)\n/;

const LEVEL = pattern`\[?(?:${LEVEL_WORDS.toUpperCase()})\b|\[?(?:${LEVEL_WORDS})[:\]]`;
const OTHER_RECORD = pattern`\{"|\[?\d{2}|\w+=|${LEVEL}|(?:GET|POST|PUT|DELETE) /|Traceback |(?:\S{1,80} ){0,4}${EXCEPTION}:`;
/** The further lines of an exception's message, as few as will do. */
const MORE = pattern`(?:(?!${OTHER_RECORD})${REST}){0,30}?`;

// Node, the JVM and .NET all write "at PLACE".
const AT = pattern`[ \t]{1,40}at [^\n]*?(?::\d|\))${REST}`;
const UP_TO_A_CAUSE = pattern`(?:(?! +\[cause\]: )[ \t]${REST}|Emitted 'error' event ${REST})*`;
const CAUSES = pattern`(?:(?:Caused by| +\[cause\]): ${CAUSE}(?:${MORE}${AT})?${UP_TO_A_CAUSE})*`;
/** Node prints an error's own properties in braces after its frames. */
const FRAMES = pattern`${AT}${UP_TO_A_CAUSE}${CAUSES}(?:\}\n)?`;

const NODE_SOURCE = pattern`(?:/|file:|node:|\[(?:eval|stdin)\])[^\n]*:\d+\n${REST}[ \t]*\^+ *\n\n*`;
const NODE_VERSION = pattern`Node\.js v\d${REST}`;
const JAVA_ERROR = /(?<error>(?:[a-z_]\w{0,80}\.){1,12}[A-Z][\w$]*(?::[^\n]*)?)\n/;

const NODE_AND_JAVA: Trace[] = [
  {
    name: "node-crash",
    pattern: pattern`${NODE_SOURCE}(?!${LEVEL})${ERROR}(?:${MORE}${FRAMES}(?:\n${NODE_VERSION})?|${MORE}${NODE_VERSION})?`,
  },
  { name: "java-crash", pattern: pattern`Exception in thread "[^\n]*?" ${ERROR}(?:${MORE}${FRAMES})?` },
  { name: "java", pattern: pattern`${JAVA_ERROR}${MORE}${FRAMES}`, joins: ALL_BUT_INFO },
  {
    name: "node",
    pattern: pattern`(?:Uncaught |Unhandled exception\. )?(?=${EXCEPTION}[:\n])${ERROR}${MORE}${FRAMES}`,
    joins: ERRORS,
  },
  { name: "frames", pattern: FRAMES, joins: "any" },
];

const TRACEBACK = /Traceback \(most recent call last\):\n/;
/** loguru marks one frame, and leaves a line between them. */
const PYTHON_FRAMES = pattern`${TRACEBACK}(?:\n?[ >] File ${REST}|[ \t]${REST})*`;
const PYTHON_NAME = /\n?(?=[A-Za-z_][\w.<>]*[:\n])/;
/** As pydantic, SQLAlchemy and Postgres add them to a message. */
const PYTHON_DETAILS = pattern`(?:[\w.]+\n(?:  ${REST})+|\n?(?:\[SQL|\[parameters|\(Background|DETAIL|HINT)${REST})*`;
const PYTHON_LINK = pattern`${MORE}\n(?:During handling of the above|The above exception was)${REST}\n+(?=${TRACEBACK})`;
/** A chain begins with its cause. */
const PYTHON_CHAIN = pattern`${PYTHON_FRAMES}${PYTHON_NAME}${CAUSE}${PYTHON_LINK}(?:${PYTHON_FRAMES}${PYTHON_NAME}${REST}${PYTHON_LINK})*`;
const PYTHON_TRACE = pattern`${PYTHON_CHAIN}?${PYTHON_FRAMES}(?:${PYTHON_NAME}${ERROR}${PYTHON_DETAILS})?`;

const PYTHON: Trace[] = [
  { name: "python-thread", pattern: pattern`Exception in (?:thread|ASGI) ${REST}${PYTHON_TRACE}` },
  // A traceback that nothing caught begins at the top of the program. It is no part of a warning before it.
  {
    name: "python-crash",
    pattern: pattern`(?=${TRACEBACK}[^\n]*, in (?:<module>|_run_module_as_main)\n)${PYTHON_TRACE}`,
    joins: ERRORS,
  },
  { name: "python-traceback", pattern: PYTHON_TRACE, joins: ALL_BUT_INFO },
  {
    name: "python-group",
    pattern: pattern`  \+ Exception Group ${TRACEBACK}(?:  \|  ${REST})*(?:  \| ${ERROR})?${INDENTED}`,
    joins: ERRORS,
  },
  {
    name: "python-syntax",
    pattern: pattern`  File "[^\n]*", line \d+\n(?:[ \t]${REST}){0,4}(?=\w+Error: )${ERROR}`,
  },
];

const GO_FRAME = pattern`\S${REST}\t[^\n]*\.(?:go|s):\d${REST}`;
const GOROUTINES = pattern`(?:\n?(?:goroutine \d+ |runtime stack:)${REST}(?:${GO_FRAME}|\.\.\.${REST})*)+`;

const GO: Trace[] = [
  {
    name: "go-panic",
    pattern: pattern`(?=panic: |fatal error: )${ERROR}${MORE}${GOROUTINES}(?:exit status \d+\n)?`,
  },
  { name: "go-frames", pattern: pattern`${GOROUTINES}|${GO_FRAME}+`, joins: "any" },
];

const PANICKED = /thread '[^'\n]*' (?:\(\d+\) )?panicked at (?:[^\n]*:\n)?/;
const RUST_BACKTRACE = pattern`${MORE}(?:stack backtrace:\n|(?=note: run with))`;

const RUST: Trace[] = [
  {
    name: "rust-panic",
    pattern: pattern`${PANICKED}${ERROR}${RUST_BACKTRACE}?${INDENTED}(?:note: ${REST})?`,
  },
  {
    name: "rust-causes",
    pattern: pattern`(?:Caused by|Stack backtrace):\n[ \t]${REST}${INDENTED}`,
    joins: "any",
  },
];

const RUBY_PLACE = /(?:<internal:)?[^\s:]{1,300}(?: [^\s:]{1,100}){0,2}:\d+:in [`'][^'\n]*'/;
const RUBY_FRAMES = pattern`${MORE}(?:\t(?:from |[ .]+\d+ levels)${REST})+`;

const RUBY: Trace[] = [
  {
    name: "ruby",
    pattern: pattern`${RUBY_PLACE}: ${ERROR}${RUBY_FRAMES}?(?:${RUBY_PLACE}: ${CAUSE}${RUBY_FRAMES}?)*`,
  },
  { name: "ruby-frames", pattern: pattern`(?:[ \t]{0,8}(?:from )?${RUBY_PLACE}\n)+`, joins: "any" },
];

const NPM = /npm (?:error|ERR!)/;

/** These tell of one failure in many lines, each with a level. */
const BUILD_TOOLS: Trace[] = [
  {
    name: "npm-error",
    pattern: pattern`(?=${NPM})(?:${NPM} code ${REST})?(?:(?=${NPM})${ERROR})?(?:${NPM}${REST})*`,
  },
  {
    name: "maven-help",
    pattern: pattern`(?:\[ERROR\] (?:(?:To see the full|Re-run Maven|For more information|\[Help \d)[^\n]*)?\n)+`,
    joins: "any",
  },
];

export const TRACE_FORMATS = [NODE_AND_JAVA, PYTHON, GO, RUST, RUBY, BUILD_TOOLS]
  .flat()
  .map((trace): TraceFormat => ({ kind: "trace", ...trace }));
