import { commands, type Location, type LocationLink, Position, type TextDocument } from "vscode";
import { PortholeError } from "../../../server/kernel/errors";
import type { Page, Place } from "../../protocol/editors";
import type { Inquiry } from "./inquiry";
import type { LanguageServers } from "./language-servers";
import { linesAt } from "./lines";
import { byPlace, distinct, pageOf, placeOf } from "./places";
import { isScript } from "./tsserver";
import { wholeName } from "./words";

const MAX_TEXT_LENGTH = 300;

const PROVIDERS = {
  usages: "vscode.executeReferenceProvider",
  definitions: "vscode.executeDefinitionProvider",
};

export async function findPlaces(
  what: keyof typeof PROVIDERS,
  query: Page & Place,
  servers: LanguageServers,
  inquiry: Inquiry,
) {
  const document = await servers.load(query.path, inquiry);
  await servers.prepare([document], inquiry);
  const position = positionIn(document, query);
  if (what === "usages" && isScript(document)) {
    const word = document.getWordRangeAtPosition(position);
    await servers.loadProjects(wholeName(word ? document.getText(word) : ""), inquiry);
  }
  await servers.awaitProjects([document], inquiry);
  const found = await servers.ask(document, inquiry, () =>
    commands.executeCommand<(Location | LocationLink)[]>(PROVIDERS[what], document.uri, position),
  );
  // Since a name's usages include the name itself, none at all is never a full answer.
  if (what === "usages" && found.length === 0 && !isScript(document))
    inquiry.warn(
      `There is no name at that place, or the language server for ${document.languageId} ` +
        "is still indexing or does not find usages.",
    );
  const places = distinct(found.map(startOf)).sort(byPlace);
  const page = pageOf(places, query);
  const lines = await linesAt(page);
  const locations = page.map((place, index) => ({ ...place, text: excerpt(lines[index] ?? "", place) }));
  return { locations, total: places.length };
}

/** The editor would move a position that is past the end, and answer about something else. */
function positionIn(document: TextDocument, { path, line, column }: Place): Position {
  if (line > document.lineCount)
    throw new PortholeError(
      "invalid_input",
      `There is no line ${line}: ${path} ends at line ${document.lineCount}.`,
    );
  const end = document.lineAt(line - 1).text.length + 1;
  if (column > end)
    throw new PortholeError(
      "invalid_input",
      `There is no column ${column}: line ${line} of ${path} ends at column ${end}.`,
    );
  return new Position(line - 1, column - 1);
}

function startOf(found: Location | LocationLink): Place {
  return "targetUri" in found
    ? placeOf(found.targetUri, (found.targetSelectionRange ?? found.targetRange).start)
    : placeOf(found.uri, found.range.start);
}

function excerpt(line: string, { column }: Place): string {
  if (line.length <= MAX_TEXT_LENGTH) return line;
  const start = Math.max(0, column - MAX_TEXT_LENGTH / 2);
  const end = start + MAX_TEXT_LENGTH;
  return `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
}
