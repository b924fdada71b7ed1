/** The editor's own TypeScript server, which also serves JavaScript. It reports only on files with a tab, so it is asked. */
import { commands, extensions, type TextDocument, workspace } from "vscode";
import type { Problem, Severity } from "../../protocol/editors";

const EXTENSION_ID = "vscode.typescript-language-features";
const LANGUAGE = /^(typescript|javascript)(?:react)?$/;
export const SCRIPT_FILE = /\.([cm]?[jt]s|[jt]sx)$/;
/** Unused names, unreachable code and the like, which the editor shows as warnings. */
const STYLE_CHECKS = new Set([6133, 6138, 6192, 6196, 7027, 7028, 7029, 7030]);
const MODULE_NOT_FOUND = "2307";

interface ServerDiagnostic {
  start: { line: number; offset: number };
  text: string;
  category: string;
  code?: number;
  source?: string;
}

export function isScript({ languageId }: TextDocument): boolean {
  return LANGUAGE.test(languageId) && extensions.getExtension(EXTENSION_ID) !== undefined;
}

/** Projects that use Deno or Flow turn its checks off. */
export function isChecked(document: TextDocument): boolean {
  const section = LANGUAGE.exec(document.languageId)?.[1] ?? "";
  return isScript(document) && isOn(document, `${section}.validate.enable`, "js/ts.validate.enabled");
}

/** Newer editors have a second name for each setting. */
function isOn(document: TextDocument, ...names: string[]): boolean {
  const settings = workspace.getConfiguration(undefined, document);
  return names.every((name) => settings.get(name) !== false);
}

/** Undefined if the server is off, has crashed, or refuses the file. */
async function request(name: string, { uri }: TextDocument): Promise<ServerDiagnostic[] | undefined> {
  const response = await commands
    .executeCommand<{ body?: ServerDiagnostic[] } | undefined>("typescript.tsserverRequest", name, {
      file: uri.fsPath,
    })
    .then(undefined, () => undefined);
  return response?.body;
}

/**
 * Resolves once the projects of all loaded files are loaded, with whether the server works. Until then a second,
 * syntax-only server answers in its place, from one file alone. This cheap request never goes to that one.
 */
export async function projectsLoaded(document: TextDocument): Promise<boolean> {
  return (await request("syntacticDiagnosticsSync", document)) !== undefined;
}

export async function reloadProjects(): Promise<void> {
  await commands.executeCommand("typescript.reloadProjects").then(undefined, () => {});
}

/** The relative path of an import that was not found. The message may be in any language. */
export function missingModuleIn({ code, message }: Problem): string | undefined {
  return code === MODULE_NOT_FOUND ? /\.\.?\/[^'"“”„«»]*/.exec(message)?.[0] : undefined;
}

export async function checkScript(document: TextDocument): Promise<Problem[] | undefined> {
  const [syntactic, semantic] = await Promise.all([
    request("syntacticDiagnosticsSync", document),
    request("semanticDiagnosticsSync", document),
  ]);
  if (!syntactic || !semantic) return undefined;
  const isLenient = isOn(
    document,
    "typescript.reportStyleChecksAsWarnings",
    "js/ts.reportStyleChecksAsWarnings",
  );
  const severityOf = ({ category, code = 0 }: ServerDiagnostic): Severity =>
    category === "warning" || (isLenient && STYLE_CHECKS.has(code)) ? "warning" : "error";
  return [...syntactic, ...semantic]
    .filter(({ category }) => category !== "suggestion")
    .map((diagnostic) => ({
      path: document.uri.fsPath,
      line: diagnostic.start.line,
      column: diagnostic.start.offset,
      severity: severityOf(diagnostic),
      message: diagnostic.text,
      source: diagnostic.source ?? "ts",
      code: diagnostic.code?.toString(),
    }));
}
