/** VS Code's `${…}`. */
import { homedir } from "node:os";
import { basename } from "node:path";
import type { Reading } from "../../definition";
import type { ProjectFiles } from "../../project-files";
import { CannotRun } from "./cannot-run";
import type { Input, Task } from "./schema";

const MAX_DEPTH = 10;
const MAX_NAME_LENGTH = 200;
const OF_THE_EDITOR =
  /^(command|extensionInstallFolder|file(WorkspaceFolder(Basename)?|Dirname(Basename)?|Extname|Basename(NoExtension)?)?|relativeFile(Dirname)?|lineNumber|columnNumber|selectedText|execPath|execInstallFolder|defaultBuildTask)$/;
/** Spelt like one of VS Code's, and unlike one of the shell's. */
const LIKE_VS_CODES = /^([a-z]+[A-Z]\w*$|[a-z]\w*[.:][A-Za-z])/;

export interface Workspace {
  project: ProjectFiles;
  reading: Reading;
  inputs: Map<string, Input>;
}

export interface Piece {
  text: string;
  /** It comes from where the project lies, so nothing in it is meant for the shell. */
  isPath?: boolean;
}

export type Fill = (text: string) => Piece[];

export const textOf = (pieces: Piece[]): string => pieces.map(({ text }) => text).join("");

/** `keepsEnvironment` leaves `${env:…}` as written, for text that viewers see. */
export function fillFor(task: Task, workspace: Workspace, keepsEnvironment = false): Fill {
  const { project, reading, inputs } = workspace;
  let ownWords: Set<string> | undefined;
  const isForTheShell = (name: string): boolean => {
    ownWords ??= new Set(
      JSON.stringify(task)
        .replaceAll(/\$\{\w+|\\./g, " ")
        .split(/\W+/),
    );
    return ownWords.has(name) || Object.hasOwn(reading.variables, name);
  };

  const piecesOf = (variable: string, depth: number): Piece[] => {
    const expression = `\${${variable}}`;
    const refusal = (why: string): Error => new CannotRun(`${expression} ${why}`);
    if (Object.hasOwn(reading.portVariables, variable))
      return [{ text: reading.portVariables[variable] ?? "" }];
    const [kind = "", argument] = variable.split(/:(.*)/s);
    // `${file:-x}` and the like are the shell's.
    if (/^[-=+?]/.test(argument ?? "")) return [{ text: expression }];
    if (depth > MAX_DEPTH) throw refusal(`refers to itself, or nests more than ${MAX_DEPTH} deep.`);
    const folder = (): string => {
      if (!argument || argument === basename(project.folder)) return project.folder;
      throw refusal("is another folder of a multi-root workspace. Write its path from ${workspaceFolder}.");
    };

    switch (kind) {
      case "workspaceFolder":
      case "workspaceRoot":
      case "cwd":
        return [{ text: folder(), isPath: true }];
      case "workspaceFolderBasename":
      case "workspaceRootFolderName":
        return [{ text: basename(folder()), isPath: true }];
      case "userHome":
        return [{ text: homedir(), isPath: true }];
      case "pathSeparator":
      case "/":
        return [{ text: "/" }];
      case "env": {
        if (!argument) throw refusal("names no variable.");
        const value = Object.hasOwn(reading.variables, argument) ? reading.variables[argument] : "";
        return [{ text: keepsEnvironment ? expression : (value ?? "") }];
      }
      case "config": {
        const value = project.setting(argument ?? "");
        if (typeof value === "string" || typeof value === "number" || typeof value === "boolean")
          return fill(String(value), depth + 1);
        throw refusal("has no plain value in .vscode/settings.json.");
      }
      case "input": {
        if (!argument) return [{ text: expression }];
        const input = inputs.get(argument);
        if (!input) throw refusal("is not among the file's inputs.");
        if (input.type === "command") throw refusal("is known only inside VS Code.");
        if (input.default === undefined) throw refusal("asks for a value. Give that input a default.");
        return fill(input.default, depth + 1);
      }
      default:
        if (OF_THE_EDITOR.test(kind)) throw refusal("is known only inside VS Code.");
        // The shell would make a misspelt one empty, as in `rm -r ${workspaceFoldr}/lib`.
        if (LIKE_VS_CODES.test(variable) && !isForTheShell(kind))
          throw refusal("is not a variable of VS Code. If it is the shell's, write it without braces.");
        return [{ text: expression }];
    }
  };

  const fill = (text: string, depth: number): Piece[] =>
    text.split(/\$\{([^{}]*)\}/).flatMap((part, index) => {
      const isVariable = index % 2 === 1;
      const plain = [{ text: isVariable ? `\${${part}}` : part }];
      const pieces = isVariable && part.length <= MAX_NAME_LENGTH ? piecesOf(part, depth) : plain;
      // A piece costs memory even when it is empty.
      reading.spend(pieces.reduce((sum, piece) => sum + piece.text.length + 8, 0));
      return pieces;
    });
  return (text) => fill(text, 0);
}
