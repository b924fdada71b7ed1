import { pino } from "pino";
import { createStream, type RotatingFileStream } from "rotating-file-stream";
import type { Logger } from "../kernel/logger";
import type { Home } from "./home";

const REOPEN_AFTER_MS = 1000;

export interface ServerLog {
  log: Logger;
  close: () => Promise<void>;
}

/** JSON lines in logs/server.log. At 10 MB it becomes server.log.1, and four older files are kept. */
export function openServerLog(home: Home, level: string): ServerLog {
  let failedAt: number | undefined;
  const open = (): RotatingFileStream =>
    createStream("server.log", { path: home.path("logs"), size: "10M", rotate: 4, mode: 0o600 }).on(
      "error",
      (error) => {
        failedAt = performance.now();
        console.error(`The server log cannot be written: ${error.message}`);
      },
    );
  let file = open();

  // An error, as from a full disk, ends the stream for good.
  const write = (line: string): void => {
    if (failedAt === undefined) return writeAfterThisTurn(file, line);
    if (performance.now() - failedAt < REOPEN_AFTER_MS) return;
    failedAt = undefined;
    file = open();
    // The last line may be torn.
    file.write(`\n${line}`);
  };

  const log = pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    { write },
  );
  return { log, close: () => new Promise((resolve) => file.end(() => resolve())) };
}

/** The answer to the call that is logged goes first. */
function writeAfterThisTurn(file: RotatingFileStream, line: string): void {
  if (!file.writableCorked) {
    file.cork();
    setImmediate(() => file.uncork());
  }
  file.write(line);
}
