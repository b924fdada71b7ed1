/** Output as each logger and runtime writes it. Each sample is one record: its lines, and what is read from them. */

const sample = (name: string, lines: string | string[], record: object) => ({
  name,
  text: `${[lines].flat().join("\n")}\n`,
  record,
});

const NODE_FRAMES = ["    at pay (/srv/shop/pay.js:12:9)", "    at async Promise.all (index 0)"];
const JAVA_FRAMES = [
  "\tat shop.Cart.pay(Cart.java:31)",
  "\tat java.base/java.lang.Thread.run(Thread.java:833)",
];
const GO_FRAMES = [
  "main.pay(0x0)",
  "\t/srv/shop/main.go:14 +0x1d",
  "main.main()",
  "\t/srv/shop/main.go:9 +0x25",
];
const traceback = (place: string, error: string) => [
  "Traceback (most recent call last):",
  `  File "/srv/shop/pay.py", line 7, in ${place}`,
  "    charge(cart)",
  "    ~~~~~~^^^^^^",
  error,
];

export const STRUCTURED = [
  sample("pino", '{"level":30,"time":1,"req":{"id":7},"error":null,"msg":"paid"}', {
    level: "info",
    message: "paid",
    fields: { time: 1, req: { id: 7 }, error: null },
  }),
  sample(
    "pino's error",
    '{"level":50,"err":{"stack":"TypeError: no cart\\n    at f (a.js:1:1)"},"msg":"failed"}',
    {
      level: "error",
      summary: "failed: TypeError: no cart",
    },
  ),
  sample("a second level", '{"level":50,"level":"info","msg":"twice"}', { level: "error", message: "twice" }),
  sample("bunyan", '{"name":"shop","pid":1,"level":60,"msg":"down","v":0}', {
    level: "fatal",
    message: "down",
  }),
  sample(
    "winston",
    '{"a":{"level":"error"},"b":"\\"level\\":\\"error\\"","level":"verbose","message":"seen"}',
    {
      level: "debug",
      message: "seen",
    },
  ),
  sample("deep before its level", '{"a":{"b":{"c":{"d":{"level":60}}}},"level":"warn","message":"deep"}', {
    level: "warn",
  }),
  sample("zap", '{"level":"dpanic","ts":1.5,"msg":"odd","error":"no rows"}', {
    level: "fatal",
    summary: "odd: no rows",
  }),
  sample("slog", '{"time":"2030-01-01T00:00:00Z","level":"ERROR+2","msg":"lost"}', { level: "error" }),
  sample("structlog", '{"user": 12345678901234567890, "event": "left", "level": "warning"}', {
    level: "warn",
    message: "left",
    fields: { user: "12345678901234567890" },
  }),
  sample("logstash", '{"@timestamp":"x","message":"slow","level":"WARN","level_value":30000}', {
    level: "warn",
  }),
  sample("logback", '{"level":"INFO","message":"got {}","formattedMessage":"got 3"}', { message: "got 3" }),
  sample("ecs", '{"log.level":"error","message":"ecs"}', { level: "error", message: "ecs" }),
  sample("a game's level", '{"level":3,"msg":"boss"}', { level: undefined, fields: { level: 3 } }),
  sample("torn JSON", '{"level":50,"msg":"torn","body":"abc', { level: "error", message: "torn" }),
  sample("logfmt", 'time=12:00:00 level=ERROR msg="no \\"way\\"" id=7 empty=', {
    level: "error",
    message: 'no "way"',
    fields: { time: "12:00:00", id: "7", empty: "" },
  }),
  sample("Docker Compose", 'api-1  | {"level":40,"msg":"inside"}', {
    level: "warn",
    message: "inside",
    fields: { container: "api-1" },
  }),
];

export const PLAIN = [
  ["ERROR:shop.db:it", "error", { logger: "shop.db" }],
  ["2030-01-01 12:00:00,123 - shop - WARNING - it", "warn"],
  ["2030-01-01 12:00:00,123 [CRITICAL] it", "fatal"],
  ["2030-01-01 12:00:00,123 shop.db INFO it", "info"],
  ["2030-01-01 12:00:00,123:DEBUG:it", "debug"],
  ["shop.db - ERROR - it", "error"],
  ["[2030-01-01 12:00:00,123: WARNING/MainProcess] it", "warn"],
  ["2030-01-01 12:00:00.123 | ERROR    | it", "error"],
  ["2030-01-01T12:00:00Z [warning  ] it", "warn"],
  ["2030-01-01T12:00:00.000Z\terror\tit", "error"],
  ["2030/01/01 12:00:00 [error] it", "error"],
  ["12:00:00.123 [pool-1] ERROR shop.Cart - it", "error", { thread: "pool-1", logger: "shop.Cart" }],
  ["2030-01-01T12:00:00.123+01:00  WARN 71 --- [shop] [   main] s.Cart   : it", "warn", { thread: "main" }],
  ["E, [2030-01-01T12:00:00.123456 #71] ERROR -- : it", "error"],
  ["W0101 12:00:00.123456      71 cart.go:12] it", "warn"],
  ["[2030-01-01T12:00:00Z DEBUG shop::cart] it", "debug"],
  ["71:M 01 Jan 2030 12:00:00.123 # it", "warn"],
  ["2030-01-01 12:00:00.123 UTC [71] LOG:  it", "info"],
  ["[Nest] 71  - 01/01/2030, 12:00:00 PM   ERROR it", "error"],
  ["\x1b[32mINFO\x1b[0m:     it", "info"],
  ["[2030-01-01 12:00:00,123] ERROR in app: it", "error", { module: "app" }],
  ["ERRO[0000] it", "error"],
  ["3:04PM WRN it", "warn"],
  ["[2030-01-01 12:00:00] local.ERROR: it", "error"],
  [" ⨯ it", "error"],
  ["✘ [ERROR] it", "error"],
  ["[warn] it", "warn"],
  ["FATAL it", "fatal"],
].map(([line, level, fields]) =>
  sample(JSON.stringify(line), line, { level, message: "it", ...(fields && { fields }) }),
);

export const WHOLE_LINES = [
  ["src/cart.ts(3,1): error TS2322: no", "error"],
  ["cart.c:3:1: warning: unused", "warn"],
  ["error[E0308]: mismatched types", "error"],
  ["RangeError: too far", "error"],
  ["Error handling is on", undefined],
  ["PHP Fatal error:  Uncaught Exception: no", "fatal"],
  ["error: null,", undefined],
  ["ALERT rules loaded: 4", undefined],
  ["Found 0 errors", undefined],
  ["GET /error 200", undefined],
  ["2030-01-01 12:00:00 the user saw an ERROR page", undefined],
  ["INFORMATIONAL text", undefined],
  ["  at least three", undefined],
].map(([line, level]) => sample(line, line, { level, message: line }));

export const TRACES = [
  sample(
    "Node's crash",
    [
      "/srv/shop/pay.js:12",
      "  throw error;",
      "  ^",
      "",
      "Error: no card",
      "for this cart",
      ...NODE_FRAMES,
      "",
      "Node.js v20.19.0",
    ],
    {
      level: "error",
      summary: "Error: no card",
    },
  ),
  sample(
    "console.error",
    ["Failed: Error: no card", NODE_FRAMES[0], `${NODE_FRAMES[1]} {`, "  code: 'E1'", "}"],
    {
      level: "error",
    },
  ),
  sample(
    "an unhandled error event",
    [
      "node:events:502",
      "      throw er;",
      "      ^",
      "",
      "Error: listen EADDRINUSE",
      NODE_FRAMES[0],
      "Emitted 'error' event on Server instance at:",
      `${NODE_FRAMES[0]} {`,
      "  port: 80",
      "}",
      "",
      "Node.js v20.19.0",
    ],
    { summary: "Error: listen EADDRINUSE" },
  ),
  sample(
    "Node's cause",
    ["Error: no start", `${NODE_FRAMES[0]} {`, "  [cause]: Error: no port", `  ${NODE_FRAMES[0]}`, "}"],
    { summary: "Error: no start: Error: no port" },
  ),
  sample("Node's warning", ["(node:71) [DEP0005] DeprecationWarning: old", ...NODE_FRAMES], {
    level: "warn",
  }),
  sample(
    "pino-pretty's error",
    [
      "[12:00:00.123] ERROR (71): failed",
      "    err: {",
      '      "stack":',
      "          TypeError: no cart",
      `          ${NODE_FRAMES[0]}`,
      "    }",
    ],
    { summary: "failed: TypeError: no cart" },
  ),
  sample(
    "loguru",
    [
      "2030-01-01 12:00:00.123 | ERROR    | failed",
      "Traceback (most recent call last):",
      "",
      '> File "pay.py", line 3, in <module>',
      "    pay()",
      "",
      '  File "pay.py", line 1, in pay',
      "    1 / 0",
      "",
      "ZeroDivisionError: division by zero",
    ],
    { summary: "failed: ZeroDivisionError: division by zero" },
  ),
  sample("pydantic", [...traceback("<module>", "ValidationError: 1 error"), "db_url", "  Field required"], {
    level: "error",
  }),
  sample(
    "a missing gem",
    [
      "<internal:/lib/require.rb>:85:in `require': cannot load (LoadError)",
      "\tfrom <internal:/lib/require.rb>:85:in `require'",
    ],
    { summary: "cannot load (LoadError)" },
  ),
  sample(
    "Maven",
    [
      "[ERROR] no POM -> [Help 1]",
      "[ERROR] ",
      "[ERROR] Re-run Maven using the -X switch",
      "[ERROR] [Help 1] http://localhost",
    ],
    { level: "error" },
  ),
  sample("Node after its record", ["ERROR failed", "TypeError: no cart", ...NODE_FRAMES], {
    summary: "failed: TypeError: no cart",
  }),
  sample("pino-pretty", ["[12:00:00.123] INFO (71): paid", "    id: 7"], {
    level: "info",
    message: "paid\n    id: 7",
  }),
  sample("Python's crash", traceback("<module>", "KeyError: 'card'"), {
    level: "error",
    summary: "KeyError: 'card'",
  }),
  sample(
    "Python's chain",
    [
      "WARNING:root:retrying",
      ...traceback("pay", "KeyError: 'card'"),
      "",
      "During handling of the above exception, another exception occurred:",
      "",
      ...traceback("pay", "shop.Declined: no card"),
    ],
    { level: "warn", summary: "retrying: shop.Declined: no card: KeyError: 'card'" },
  ),
  sample(
    "Java after its record",
    [
      "12:00:00.123 [main] ERROR shop.Cart - failed",
      "",
      "java.lang.IllegalStateException: unpaid",
      ...JAVA_FRAMES,
      "Caused by: java.net.ConnectException: refused",
      JAVA_FRAMES[0],
      "\t... 2 more",
    ],
    { summary: "failed: java.lang.IllegalStateException: unpaid: java.net.ConnectException: refused" },
  ),
  sample("Java's crash", ['Exception in thread "main" java.lang.StackOverflowError', ...JAVA_FRAMES], {
    level: "error",
    summary: "java.lang.StackOverflowError",
  }),
  sample("Go's panic", ["panic: nil map", "", "goroutine 1 [running]:", ...GO_FRAMES, "exit status 2"], {
    level: "error",
  }),
  sample("zap's console", ["2030-01-01T12:00:00.000Z\tWARN\tslow", ...GO_FRAMES], { level: "warn" }),
  sample(
    "Rust's panic",
    [
      "thread 'main' panicked at src/main.rs:2:5:",
      "no card",
      "stack backtrace:",
      "   0: shop::pay",
      "             at ./src/main.rs:2:5",
      "note: Some details are omitted",
    ],
    { level: "error", summary: "no card" },
  ),
  sample("anyhow", ["Error: could not pay", "", "Caused by:", "    no card"], { level: "error" }),
  sample("Ruby's crash", ["pay.rb:2:in 'Cart#pay': no card (RuntimeError)", "\tfrom pay.rb:9:in '<main>'"], {
    level: "error",
    summary: "no card (RuntimeError)",
  }),
  sample(
    "Ruby's logger",
    ["E, [2030-01-01T12:00:00.1 #7] ERROR -- : no card", "pay.rb:2:in `pay'", "pay.rb:9:in `<main>'"],
    {
      level: "error",
    },
  ),
  sample("npm", ["npm error code ENOENT", "npm error no package.json", "npm error"], {
    level: "error",
    summary: "npm error no package.json",
  }),
];

export const SAMPLES = [...STRUCTURED, ...PLAIN, ...WHOLE_LINES, ...TRACES];

/** A trace that is a failure of its own, after a record that would hide it. */
export const SEPARATE = [
  ["WARNING:root:old", ...traceback("<module>", "KeyError: 1")],
  ["INFO:werkzeug:GET /", ...traceback("pay", "KeyError: 1")],
  ["INFO started", "java.io.IOException: gone", ...JAVA_FRAMES],
  ["INFO listening", "TypeError: no cart", ...NODE_FRAMES],
  ['{"level":"INFO","message":"up"}', "java.io.IOException: gone", ...JAVA_FRAMES],
];
