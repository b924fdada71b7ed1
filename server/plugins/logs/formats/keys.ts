import type { KeysFormat } from "./format";

const LOGGERS: Omit<KeysFormat, "kind">[] = [
  // Logback's own encoder has the template in `message`, and the text in `formattedMessage`.
  {
    name: "logback",
    level: ["level"],
    message: ["formattedMessage"],
    error: ["stack_trace", "throwable.message"],
  },
  { name: "pino-and-bunyan", level: ["level"], message: ["msg"], error: ["err.stack", "err.message"] },
  { name: "winston", level: ["level"], message: ["message"], error: ["stack"] },
  { name: "zap", level: ["level"], message: ["msg"], error: ["error"] },
  { name: "slog", level: ["level"], message: ["msg"], error: ["err", "error"] },
  { name: "structlog", level: ["level", "log_level"], message: ["event"], error: ["exception"] },
  { name: "python-json-logger", level: ["levelname"], message: ["message"], error: ["exc_info"] },
  { name: "log15", level: ["lvl"], message: ["msg"] },
  { name: "ecs", level: ["log.level"], message: ["message"], error: ["error.message"] },
  { name: "serilog", level: ["@l"], message: ["@m", "@mt"], error: ["@x"] },
  { name: "dotnet-json", level: ["LogLevel"], message: ["Message"], error: ["Exception"] },
  { name: "monolog", level: ["level_name"], message: ["message"] },
  {
    name: "loguru",
    level: ["record.level.name"],
    message: ["record.message"],
    error: ["record.exception.value"],
  },
  { name: "google-cloud", level: ["severity"], message: ["message"] },
  { name: "tracing", level: ["level"], message: ["fields.message"], error: ["fields.error"] },
];

export const KEYS_FORMATS = LOGGERS.map((logger): KeysFormat => ({ kind: "keys", ...logger }));
