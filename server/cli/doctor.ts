import { type Command, InvalidArgumentError } from "commander";
import { withTypedFlags } from "./advice";
import type { Finding } from "./checks";
import { defineCommand, homeOf } from "./command";
import { asPlainText, coloured, printJson, type Tone } from "./print";
import { DEFAULT_PORT, parsePort } from "./serve";

const TONES: Record<Finding["status"], Tone> = { ok: "green", note: "yellow", failed: "red" };

export function doctorCommand(): Command {
  return defineCommand("doctor", "Check what Porthole needs on this box, and say how to fix what is amiss.", [
    ["doctor", "exits with 1 if a check fails"],
    ["doctor --port 8000", "check another port"],
    ["doctor --ide 4242", "attach to a running IDE, try each probe on it, and detach"],
  ])
    .option("--port <number>", "the port that you mean to serve on", parsePort, DEFAULT_PORT)
    .option("--ide <pid>", "check a running IDE or JVM instead of the box", parsePid)
    .option("--json", "print JSON")
    .action(async ({ port, ide, json }: { port: number; ide?: number; json?: boolean }, command: Command) => {
      const findings = ide
        ? (await import("./ide-checks")).runIdeChecks(homeOf(command), ide)
        : (await import("./checks")).runChecks(homeOf(command), port);
      const checks: Finding[] = [];
      for await (const found of findings) {
        const finding = {
          ...found,
          detail: withTypedFlags(found.detail),
          fix: found.fix && withTypedFlags(found.fix),
        };
        checks.push(finding);
        if (!json) print(finding, ide ? 20 : 10);
      }
      if (json) printJson({ checks });
      if (checks.some(({ status }) => status === "failed")) process.exitCode = 1;
    });
}

function parsePid(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("A pid is a whole number. `porthole call ide_list_running` lists the IDEs.");
}

function print({ status, name, detail, fix }: Finding, nameWidth: number): void {
  const label = `${name} `.padEnd(nameWidth);
  console.log(`${coloured(status.padEnd(8), TONES[status])}${label}${asPlainText(detail)}`);
  if (fix) console.log(`${"Fix: ".padStart(nameWidth + 13)}${asPlainText(fix)}`);
}
