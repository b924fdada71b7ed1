import { type LineFormat, pattern, type PrefixFormat } from "./format";
import { LEVEL_WORDS } from "./levels";

const capitalised = (words: string): string => words.replaceAll(/\b\w/g, (letter) => letter.toUpperCase());

const LOUD = LEVEL_WORDS.toUpperCase();
const ANY_CASE = [LOUD, LEVEL_WORDS, capitalised(LEVEL_WORDS)].join("|");

const CLOCK = /\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| (?:[AP]M|UTC|GMT))?/;
const DATE = /\d{2,4}[-/.](?:\d\d?|\w{3})[-/.]\d{2,4}|[A-Z][a-z]{2} +\d\d?/;
const TIME = pattern`(?:${DATE}[T ,]{1,2})?${CLOCK}`;

/** Between a time and a level: a pid, a thread in brackets, or a logger's name between dashes or bars. */
const DETAIL = /\[[^\]\n]{0,200}\]|\([^)\n]{0,200}\)|\d{1,9}|[-|] [\w.:$/<>-]{1,200}(?= [-|] )/;
const DETAILS = pattern`(?:[ \t:]{1,9}${DETAIL}){0,4}`;
const GAP = /[ \t]{1,9}(?:[-|] {1,9})?/;
const AFTER_LEVEL = /(?=[\s:|\]])[ \t]*(?:[-|:\]](?=\s))?[ \t]*/;

/** As in a dump of an object that has the key `error`. */
const NOTHING = / *(?:null|nil|<nil>|None|none|undefined|false|0|""|''),?\n/;

/** The line that names an exception, in most languages. */
export const EXCEPTION = /(?:[\w$]{1,80}\.){0,12}[\w$]{0,80}(?:Error|Exception)(?: \[\w+\])?/;

const LINES: Omit<LineFormat, "kind">[] = [
  { name: "python", pattern: /(?<level>DEBUG|INFO|WARNING|ERROR|CRITICAL):(?<logger>[\w.-]+):/ },
  {
    name: "pino-pretty",
    pattern: pattern`\[(?<time>${TIME})\] (?<level>${LOUD})(?: \((?<source>[^)\n]*)\))?: ?`,
    indents: true,
  },
  {
    name: "logback-console",
    pattern: pattern`(?<time>${TIME}) \[(?<thread>[^\]\n]*)\] (?<level>${LOUD}) +(?<logger>\S+) --? `,
  },
  {
    name: "spring-boot",
    pattern: pattern`(?<time>${TIME}) +(?<level>${LOUD}) (?<pid>\d+) --- (?:\[[^\]\n]*\] )?\[ *(?<thread>[^\]\n ][^\]\n]*)\] (?:\[[^\]\n]*\] )?(?<logger>[^\s[]\S*) +: `,
  },
  {
    name: "ruby-logger",
    pattern: /[DIWEF], \[(?<time>\S+) ?#(?<pid>\d+)\] +(?<level>[A-Z]+) -- (?<logger>[^:\n]*): /,
  },
  {
    name: "glog",
    pattern: pattern`(?<level>[IWEF])(?<time>\d{4,8} ${CLOCK}) +(?<thread>\d+) (?<source>\S+)\] `,
    levels: { I: "info", W: "warn", E: "error", F: "fatal" },
  },
  {
    name: "redis",
    pattern: pattern`(?<pid>\d+):[MSCX] (?<time>\d\d \w{3} \d{4} ${CLOCK}) (?<level>[-.*#]) `,
    levels: { ".": "debug", "-": "debug", "*": "info", "#": "warn" },
  },
  {
    name: "postgres",
    pattern: pattern`(?<time>${TIME}(?: [A-Z]{3,5})?) \[(?<pid>\d+)\] (?:\S+@\S+ )?(?<level>LOG|${LOUD}):  `,
    levels: { LOG: "info" },
  },
  {
    name: "nest",
    pattern: pattern`\[Nest\] (?<pid>\d+) +- (?<time>[^\n]{1,40}?) +(?<level>LOG|${LOUD}) `,
    levels: { LOG: "info" },
  },
  {
    name: "dotnet",
    pattern: /(?<level>trce|dbug|info|warn|fail|crit): (?=[\w.]+\[\d+\]\n)/,
    levels: { trce: "trace", dbug: "debug", fail: "error" },
    indents: true,
  },
  {
    name: "npm",
    pattern: /(?=npm (?<level>warn|WARN|notice)\b)/,
  },
  { name: "env-logger", pattern: pattern`\[(?:(?<time>${TIME}) )?(?<level>${LOUD}) +(?<logger>[\w:]+)\] ` },
  { name: "celery", pattern: pattern`\[(?<time>${TIME}): (?<level>${LOUD})/(?<process>[^\]\n]*)\] ` },
  {
    name: "name-and-level",
    pattern: pattern`(?:(?<time>${TIME}):)?(?<logger>[a-z_][\w.]{0,200})?(?: - |:|(?<=:))(?<level>${LOUD})(?: - |:) ?`,
  },
  { name: "flask", pattern: pattern`\[(?<time>${TIME})\] (?<level>${LOUD}) in (?<module>[\w.]+): ` },
  { name: "logrus", pattern: /(?<level>DEBU|INFO|WARN|ERRO|FATA)\[(?<time>[^\]\n]{1,40})\] / },
  { name: "zerolog", pattern: /(?<time>\d\d?:\d\d[AP]M) (?<level>TRC|DBG|INF|WRN|ERR|FTL) / },
  { name: "laravel", pattern: pattern`\[(?<time>${TIME})\] (?<channel>\w+)\.(?<level>${LOUD}): ` },
  {
    name: "php",
    pattern: pattern`(?:\[(?<time>${TIME})\] )?(?=PHP (?<level>Fatal|Parse|Warning|Notice)(?: error)?:)`,
    levels: { Parse: "fatal" },
  },
  {
    name: "vite",
    pattern: pattern`(?<time>${TIME}) \[vite\] (?=[^\n:]{0,40}(?<level>error|warning):)`,
    indents: true,
  },
  { name: "next", pattern: / ?(?<level>[⨯⚠]) /, levels: { "⨯": "error", "⚠": "warn" } },
  { name: "esbuild", pattern: /[✘▲X] \[(?<level>ERROR|WARNING)\] /, indents: true },
  { name: "node-warning", pattern: /(?=\(node:\d+\) (?:\[\w+\] )?\w*(?<level>Warning): )/ },
  // After a time, a level is in capitals, or else set off by brackets, a tab or a colon.
  {
    name: "time-and-level",
    pattern: pattern`\[?(?<time>${TIME})\]?${DETAILS}(?: (?<logger>[\w.]{1,200}))??${GAP}(?<level>${LOUD})${AFTER_LEVEL}`,
  },
  {
    name: "time-and-marked-level",
    pattern: pattern`\[?(?<time>${TIME})\]?${DETAILS}${GAP}\[? ?(?<level>${ANY_CASE}) *[\]:\t]:? *`,
  },
  { name: "level", pattern: pattern`(?:${DETAIL} ){0,2} ?(?!ALERT )(?<level>${LOUD})${AFTER_LEVEL}` },
  {
    name: "bracketed-level",
    pattern: pattern`(?:${DETAIL} ?){0,2}\[ ?(?<level>${ANY_CASE}) *\]:? *`,
  },
  // Here and below the level stays in the message, which would not read well without it.
  {
    name: "compiler",
    pattern: pattern`(?=(?:\S{1,300}[:(]\d+[:,\d]*\)?(?::| -) )?(?:fatal )?(?<level>${ANY_CASE})(?:\[\w+\]| [A-Z]+\d+)?:\s(?!${NOTHING}))`,
  },
  {
    name: "exception",
    pattern: pattern`(?=(?:Uncaught )?${EXCEPTION}: (?!${NOTHING}))`,
    levels: { "": "error" },
  },
];

export const LINE_FORMATS = LINES.map((line): LineFormat => ({ kind: "line", ...line }));

export const PREFIX_FORMATS: PrefixFormat[] = [
  {
    kind: "prefix",
    sign: "|",
    name: "docker-compose",
    pattern: /(?<container>[\w.-]{1,100}[-_]\d+) {1,100}\| ?/,
  },
  {
    kind: "prefix",
    sign: "|",
    name: "foreman",
    pattern: /\d\d:\d\d:\d\d (?<process>[\w-]{1,100}\.\d+) {1,100}\| ?/,
  },
  // Before anything but JSON, a name in brackets is as likely to be the program's own.
  { kind: "prefix", sign: '] {"', name: "concurrently", pattern: /\[(?<process>[\w:.-]{1,40})\] (?=\{")/ },
];
