import { commands, type DocumentSymbol, type SymbolInformation, SymbolKind, type TextDocument } from "vscode";
import type { FoundSymbol, OutlineSymbol } from "../../protocol/editors";
import type { Input } from "../../protocol/messages";
import type { Inquiry } from "./inquiry";
import { type LanguageServers, outlineOf } from "./language-servers";
import { linesAt } from "./lines";
import { byPlace, distinct, pageOf, placeOf } from "./places";
import { isScript } from "./tsserver";
import { partOfName, wholeName } from "./words";

const MAX_NESTED_SYMBOLS = 5000;
const MAX_NAME_LENGTH = 300;
/** TypeScript stops at this many. */
const SERVER_LIMIT = 256;
const NAMES_TRIED = 3;

/** As in `enum_member`. */
function kindOf(kind: SymbolKind): string {
  return (SymbolKind[kind] ?? "unknown").replaceAll(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
}

export async function readStructure(query: Input<"structure">, servers: LanguageServers, inquiry: Inquiry) {
  const document = await servers.load(query.path, inquiry);
  await servers.prepareOutline(document, inquiry);
  const found = await servers.ask(document, inquiry, () => outlineOf(document));
  const symbols = pageOf(inOrder(found), query).map((symbol) => ({ symbol, outlined: outline(symbol) }));
  // Level by level, so that it is the deepest that are left out.
  const queue = [...symbols];
  for (const { symbol, outlined } of queue) {
    if (symbol.children.length === 0) continue;
    if (queue.length - symbols.length + symbol.children.length > MAX_NESTED_SYMBOLS) {
      inquiry.warn(
        `Some members are left out, since an answer holds at most ${MAX_NESTED_SYMBOLS}. Lower the limit.`,
      );
      continue;
    }
    const children = inOrder(symbol.children).map((child) => ({ symbol: child, outlined: outline(child) }));
    outlined.children = children.map((child) => child.outlined);
    queue.push(...children);
  }
  return { symbols: symbols.map(({ outlined }) => outlined), total: found.length };
}

function inOrder(symbols: DocumentSymbol[]): DocumentSymbol[] {
  return [...symbols].sort((a, b) => a.range.start.compareTo(b.range.start));
}

function outline({ name, kind, range, selectionRange: { start } }: DocumentSymbol): OutlineSymbol {
  return {
    name: name.slice(0, MAX_NAME_LENGTH),
    kind: kindOf(kind),
    line: start.line + 1,
    column: start.character + 1,
    end_line: range.end.line + 1,
  };
}

export async function findSymbols(input: Input<"symbols">, servers: LanguageServers, inquiry: Inquiry) {
  const { query } = input;
  const documents = [
    ...(await servers.loadProjects(partOfName(query), inquiry)),
    ...(await servers.loadSamples(inquiry)),
  ];
  await servers.prepare(documents, inquiry);
  await servers.awaitProjects(documents, inquiry);
  const languages = new Map(documents.map((document) => [document.languageId, document]));
  const doubts = await Promise.all([...languages.values()].map((one) => servers.awaitStart(one, inquiry)));
  const found = await search(query);

  if (found.length >= SERVER_LIMIT)
    inquiry.warn("A language server may have cut its list short. Give more of the name.");
  if (found.length === 0) {
    for (const doubt of doubts) if (doubt) inquiry.warn(doubt);
    for (const document of languages.values())
      if (!isScript(document) && (await isUnsearched(document)))
        inquiry.warn(
          `The language server for ${document.languageId} is still indexing, or does not search for symbols.`,
        );
    if (documents.length === 0 && (await servers.scripts()).length === 0)
      inquiry.warn("No extension in this window is known to search the languages of this workspace's files.");
  }
  const all = distinct(found.map(describe)).sort((a, b) => rank(a, query) - rank(b, query) || byPlace(a, b));
  const page = pageOf(all, input);
  const lines = await linesAt(page);
  return { symbols: page.map((symbol, index) => atItsName(symbol, lines[index] ?? "")), total: all.length };
}

function search(query: string): Thenable<SymbolInformation[]> {
  return commands.executeCommand("vscode.executeWorkspaceSymbolProvider", query);
}

/** No API tells whether a language can be searched, so it is searched for what one of its files declares. */
async function isUnsearched(document: TextDocument): Promise<boolean> {
  const names = ((await outlineOf(document)) ?? []).flatMap(({ name }) => /\w+/.exec(name)?.[0] ?? []);
  const answers = await Promise.all(names.slice(0, NAMES_TRIED).map(search));
  return answers.length > 0 && answers.flat().length === 0;
}

function describe({ name, kind, location, containerName }: SymbolInformation): FoundSymbol {
  return {
    // TypeScript adds these to a function's name.
    name: name.replace(/\(\)$/, "").slice(0, MAX_NAME_LENGTH),
    kind: kindOf(kind),
    ...placeOf(location.uri, location.range.start),
    container: containerName || undefined,
  };
}

function rank({ name }: FoundSymbol, query: string): number {
  const [lower, part] = [name.toLowerCase(), query.toLowerCase()];
  return [name === query, lower === part, lower.startsWith(part), lower.includes(part), true].indexOf(true);
}

/** A server may give the start of the declaration, where a search for usages finds only a keyword. */
function atItsName(symbol: FoundSymbol, line: string): FoundSymbol {
  const offset = line.slice(symbol.column - 1).search(wholeName(symbol.name));
  return { ...symbol, column: symbol.column + Math.max(0, offset) };
}
