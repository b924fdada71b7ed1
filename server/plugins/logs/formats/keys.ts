import type { KeysFormat } from "./format";

const LOGGERS: Omit<KeysFormat, "kind">[] = [
  // Logback's own encoder has the template in `message`, and the text in `formattedMessage`.
  {
    name: "logback",
    level: ["level"],
    message: ["formattedMessage"],
    error: ["stack_trace", "throwable.message"],
  },
  { name: "pino", level: ["level"], message: ["msg"], error: ["err.stack", "err.message"] },
  { name: "bunyan", level: ["level"], message: ["msg"], error: ["err.stack"] },
  { name: "winston", level: ["level"], message: ["message"], error: ["stack"] },
  { name: "zap", level: ["level"], message: ["msg"], error: ["error"] },
  { name: "slog", level: ["level"], message: ["msg"], error: ["err", "error"] },
  { name: "structlog", level: ["level", "log_level"], message: ["event"], error: ["exception"] },
  { name: "python-json-logger", level: ["levelname"], message: ["message"], error: ["exc_info"] },
  { name: "log15", level: ["lvl"], message: ["msg"] },
  { name: "ecs", level: ["log.level"], message: ["message"], error: ["error.message"] },
  { name: "google-cloud", level: ["severity"], message: ["message"] },
  { name: "tracing", level: ["level"], message: ["fields.message"], error: ["fields.error"] },
];

export const KEYS_FORMATS = LOGGERS.map((logger): KeysFormat => ({ kind: "keys", ...logger }));
