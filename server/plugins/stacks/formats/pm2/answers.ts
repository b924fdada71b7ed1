/** All that a JavaScript file can learn of the box. Each answer only reads, and none starts a program. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "dotenv";
import { messageOf } from "../../../../kernel/errors";
import type { Reading } from "../../definition";
import { foldersAround, projectAround } from "./project-bounds";
import { placeholderOf } from "./shown-text";

const MAX_FILES = 100;
const DOTENV_NAME = /(^|\.)env(\.|$)/;
const ES_MODULE = /^[ \t]*(import\b\s*[\w{*"']|export\s)/m;
const MODULE_ENDINGS = ["", ".js", ".json", ".cjs", "/index.js"];

/** The file asks for dotenv, so it gets that library's values, even where Porthole's own .env files would differ. */
const asTheLibraryReads = (text: string): Record<string, string> => parse(text, { fast: true });

/** Arguments are whatever the file passed. Node's functions refuse those of a wrong type. */
type Answers = Record<string, (...input: never[]) => unknown>;

export interface Learned {
  /** The texts of its code and its JSON. */
  sources: string[];
  /** By name, each variable and each other file that it was given. */
  secrets: Map<string, string>;
}

/** With `hidesSecrets`, the file gets a placeholder for each value that viewers must not see. */
export function answerer(
  reading: Reading,
  hidesSecrets: boolean,
): Learned & { answer: (json: string) => string } {
  const folder = path.dirname(reading.file);
  const learned: Learned = { sources: [folder], secrets: new Map() };
  const secret = (name: string, value: string): string => {
    learned.secrets.set(name, value);
    return hidesSecrets ? placeholderOf(name) : value;
  };
  const secrets = (values: Record<string, string | undefined>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value = ""]) => [name, secret(name, value)]));

  const files = new Set<string>();
  const absolute = (...parts: string[]): string => path.resolve(folder, ...parts);
  const warn: Reading["warn"] = (place, message) => (hidesSecrets ? undefined : reading.warn(place, message));
  const project = projectAround(folder);
  const inProject = (file: string): string => {
    const wanted = absolute(file);
    // The stack's own file may be a link to anywhere.
    if (wanted === reading.file || !existsSync(wanted) || project.has(wanted)) return wanted;
    const message = `${wanted} cannot be read, since the sandbox reads only the project in ${project.root}. Move it there, or pass its value in a variable.`;
    // The file may catch the error, and go on without it.
    warn(reading, message);
    throw Object.assign(new Error(message), { code: "EACCES" });
  };
  const readIfPresent = (file: string): string | undefined => {
    if (files.add(absolute(file)).size > MAX_FILES) throw new Error(`it reads more than ${MAX_FILES} files.`);
    return reading.readIfPresent(absolute(file));
  };
  const read = (file: string): string => {
    const text = readIfPresent(inProject(file));
    if (text === undefined)
      throw Object.assign(new Error(`${absolute(file)} does not exist.`), { code: "ENOENT" });
    return text;
  };
  const readModule = (file: string): string => {
    const text = read(file);
    if (!learned.sources.includes(text)) learned.sources.push(text);
    return text;
  };
  const isFile = (file: string): boolean => existsSync(file) && statSync(file).isFile();

  const answers: Answers = {
    start: () => ({
      file: reading.file,
      folder,
      variables: { ...secrets(reading.variables), PWD: folder },
      facts: { platform: process.platform, arch: process.arch, execPath: "node", version: process.version },
      questions: Object.keys(answers),
    }),
    warn: (message: string) => warn(reading, String(message).slice(0, 1000)),
    readModule(file: string) {
      const source = readModule(file).replace(/^#!.*/, "");
      return { source, isEsModule: ES_MODULE.test(source) };
    },
    findModule(directory: string, request: string) {
      const base = absolute(directory, request);
      const bases = /^\.{0,2}(\/|$)/.test(request)
        ? [base]
        : foldersAround(absolute(directory)).map((one) => path.join(one, "node_modules", request));
      const found = bases.flatMap((one) => MODULE_ENDINGS.map((end) => one + end)).find(isFile);
      if (found) return found;
      // So that it is watched, and the stack is read again when it appears.
      if (!existsSync(base)) readIfPresent(base);
      throw Object.assign(new Error(`the module ${request} does not exist.`), { code: "MODULE_NOT_FOUND" });
    },
    readDotenv(file: string) {
      if (existsSync(absolute(file)) && !isFile(absolute(file))) return undefined;
      // Deployments keep theirs outside the checkout, and every kind of stack file can name one anywhere.
      const text = readIfPresent(DOTENV_NAME.test(path.basename(file)) ? file : inProject(file));
      return text === undefined ? undefined : secrets(asTheLibraryReads(text));
    },
    kindOf: (file: string) => (statSync(absolute(file)).isDirectory() ? "directory" : "file"),
    "dotenv.parse": asTheLibraryReads,
    "fs.readFileSync": (file: string) =>
      file.endsWith(".json") ? readModule(file) : secret(path.basename(file), read(file)),
    "fs.existsSync": (file: string) => existsSync(absolute(file)),
    "fs.readdirSync": (directory: string) => readdirSync(inProject(directory)),
    "fs.realpathSync": (file: string) => realpathSync(absolute(file)),
    "fs.mkdirSync": (directory: string) =>
      warn(reading, `${absolute(directory)} is not created, since reading a stack file changes nothing.`),
    "path.resolve": absolute,
    "path.relative": (from: string, to: string) => path.relative(absolute(from), absolute(to)),
    "url.fileURLToPath": fileURLToPath,
    ...membersOf("path", path, [
      "join",
      "dirname",
      "basename",
      "extname",
      "normalize",
      "isAbsolute",
      "parse",
      "format",
    ]),
    ...membersOf("os", os, [
      "homedir",
      "tmpdir",
      "hostname",
      "platform",
      "type",
      "arch",
      "release",
      "userInfo",
    ]),
    ...membersOf("os", os, ["cpus", "availableParallelism", "totalmem", "networkInterfaces"]),
  };

  const answer = (json: string): string => {
    try {
      const [question, ...input] = JSON.parse(json) as [string, ...never[]];
      return JSON.stringify({
        value: Object.hasOwn(answers, question) ? answers[question]?.(...input) : undefined,
      });
    } catch (error) {
      return JSON.stringify({
        error: { message: messageOf(error), code: (error as NodeJS.ErrnoException).code },
      });
    }
  };
  return { ...learned, answer };
}

function membersOf<Name extends string>(
  module: string,
  members: Record<NoInfer<Name>, Answers[string]>,
  names: Name[],
): Answers {
  return Object.fromEntries(names.map((name) => [`${module}.${name}`, members[name]]));
}
