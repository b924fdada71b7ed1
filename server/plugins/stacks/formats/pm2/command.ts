import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { findProgram } from "../../../../system/find-program";
import { type App, wordsOf } from "./schema";

const INTERPRETERS = new Map([
  [".js", ["node"]],
  [".cjs", ["node"]],
  [".mjs", ["node"]],
  [".ts", ["bun", "node"]],
  [".tsx", ["bun"]],
  [".py", ["python", "python3"]],
  [".sh", ["bash"]],
  [".rb", ["ruby"]],
  [".php", ["php"]],
  [".pl", ["perl"]],
  [".coffee", ["coffee"]],
  [".ls", ["lsc"]],
]);
const HEAD_BYTES = 256;

export type Command =
  | { kind: "shell" }
  | {
      /** `node` is a file of the app's own that Node.js runs, which can therefore be one of a cluster. */
      kind: "node" | "other";
      interpreter?: string;
      /** Absolute, unless the PATH is to find it. */
      program: string;
      isMissing: boolean;
    };

/** What runs an app's `script`, by pm2's rules. It only looks at files. */
export function commandOf(
  app: App,
  directory: string,
  variables: Record<string, string | undefined>,
): Command {
  const { script = "", exec_interpreter: asked } = app;
  const find = (name: string): string | undefined => findProgram(name, variables.PATH, directory);
  const path = resolve(directory, script);
  const isOwn = existsSync(path);
  if (/\s/.test(script) && !isOwn) return { kind: "shell" };

  const onPath = isOwn || script.includes("/") ? undefined : find(script);
  const candidates = INTERPRETERS.get(extname(script));
  // A name with no extension and no folder is a program that is not installed yet.
  const isProgram = onPath !== undefined || (!isOwn && !candidates && !script.includes("/"));
  const usual =
    candidates?.find((name) => find(name)) ??
    candidates?.[0] ??
    (isProgram || runsByItself(path) ? "none" : "node");
  const interpreter = asked === undefined ? usual : withNvm(asked, variables);
  const isMissing = !isOwn && onPath === undefined;
  if (interpreter === "none") return { kind: "other", program: isProgram ? script : path, isMissing };
  const kind = /^node(js)?$/.test(basename(interpreter)) && !onPath ? "node" : "other";
  return { kind, interpreter, program: onPath ?? path, isMissing };
}

/** What comes before the script: the interpreter with its arguments, which pm2 drops if there is none. */
export function leadingWords(interpreter: string | undefined, args: App["node_args"]): string[] {
  return interpreter === undefined ? [] : [interpreter, ...wordsOf(args)];
}

/** Left as it is if nvm lacks that version. */
function withNvm(interpreter: string, { NVM_DIR: nvm }: Record<string, string | undefined>): string {
  const version = /^node@(.+)/.exec(interpreter)?.[1];
  const installed = version && nvm && join(nvm, "versions", "node", `v${version}`, "bin", "node");
  return installed && existsSync(installed) ? installed : interpreter;
}

/** A binary, or a script whose first line names something other than Node.js. */
function runsByItself(path: string): boolean {
  const head = Buffer.alloc(HEAD_BYTES);
  try {
    if (!statSync(path).isFile()) return false;
    const descriptor = openSync(path, "r");
    const text = head.toString("latin1", 0, readSync(descriptor, head));
    closeSync(descriptor);
    return text.includes("\0") || /^#!(?!.*\bnode\b)/.test(text);
  } catch {
    return false;
  }
}
