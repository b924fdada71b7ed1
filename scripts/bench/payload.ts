import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { join as joinWords } from "shlex";
import { ROOT } from "../lib/steps.mjs";
import { MB } from "./workload";

/** As a terminal delivers it, with a carriage return added. */
const LINE_BYTES = 100;

export type PayloadStyle = "plain" | "coloured";

export interface Payload {
  /** Prints it. */
  command: string;
  /** What comes out of a terminal that it is printed on. */
  expected: Buffer;
}

/** A log of numbered lines, so that a lost, repeated or misplaced part cannot go unnoticed. */
export function createPayload(
  directory: string,
  style: PayloadStyle,
  megabytes = 100,
): Payload & { file: string } {
  const [time, level] =
    style === "plain" ? ["12:00:00", "INFO"] : ["\x1b[2m12:00:00\x1b[0m", "\x1b[32mINFO\x1b[0m"];
  const lines = Array.from({ length: (megabytes * MB) / LINE_BYTES }, (_, number) =>
    `${time} ${level} line ${number}`.padEnd(LINE_BYTES - "\r\n".length, " of a long build"),
  );
  const file = join(directory, `${style}.txt`);
  writeFileSync(file, `${lines.join("\n")}\n`);
  return { file, command: joinWords(["cat", file]), expected: Buffer.from(`${lines.join("\r\n")}\r\n`) };
}

/** What npm and the compiler print for this project, over and over. A repeat is too far back for a compressor to see. */
export function createBuildLog(directory: string, megabytes: number): Payload {
  const build = "npm ci --dry-run --ignore-scripts --loglevel=silly; npx tsc --noCheck --explainFiles";
  const { stdout } = spawnSync("sh", ["-c", `{ ${build}; } 2>&1`], { cwd: ROOT, maxBuffer: 100 * MB });
  if (stdout.length < MB / 2) throw new Error(`The build printed too little: ${stdout.toString()}`);
  const log = Buffer.alloc(megabytes * MB, stdout);
  const file = join(directory, "build.log");
  writeFileSync(file, log);
  const expected = Buffer.from(log.toString("latin1").replaceAll("\n", "\r\n"), "latin1");
  return { command: joinWords(["cat", file]), expected };
}
