import { setTimeout as delay } from "node:timers/promises";
import { Disposable, extensions, workspace } from "vscode";
import type { Output } from "../../protocol/messages";
import type { Peer } from "../../protocol/peer";
import { Checks } from "./checks";
import { loadedDocuments } from "./documents";
import { Inquiry, UNTRUSTED } from "./inquiry";
import { LanguageServers } from "./language-servers";
import { Problems } from "./problems";
import { findPlaces } from "./references";
import { findSymbols, readStructure } from "./symbols";
import { isScript, projectsLoaded } from "./tsserver";

/** The workspace is watched for this long after a question. */
const IDLE_MS = 15 * 60_000;
/** A TypeScript server that has its projects loaded answers far sooner. */
const BUSY_MS = 500;

/** Answers questions about the code, until it is disposed. */
export function answerAboutCode(server: Peer, storagePath: string): Disposable {
  let current: LanguageServers | undefined;
  let idle: NodeJS.Timeout | undefined;
  const release = (): void => {
    clearTimeout(idle);
    current?.dispose();
    current = undefined;
  };
  const servers = (): LanguageServers => {
    clearTimeout(idle);
    idle = setTimeout(release, IDLE_MS);
    return (current ??= new LanguageServers(storagePath));
  };
  const checks = new Checks();
  const problems = new Problems(servers, checks);

  return Disposable.from(
    server.answer("languageStatus", languageStatus),
    server.answer("problems", (query, signal) =>
      Inquiry.answer(signal, { problems: [], covers: "Nothing." }, (inquiry) =>
        problems.find(query, inquiry),
      ),
    ),
    server.answer("structure", (query, signal) =>
      Inquiry.answer(signal, { symbols: [] }, (inquiry) => readStructure(query, servers(), inquiry)),
    ),
    server.answer("symbols", (query, signal) =>
      Inquiry.answer(signal, { symbols: [] }, (inquiry) => findSymbols(query, servers(), inquiry)),
    ),
    ...(["usages", "definitions"] as const).map((what) =>
      server.answer(what, (query, signal) =>
        Inquiry.answer(signal, { locations: [] }, (inquiry) => findPlaces(what, query, servers(), inquiry)),
      ),
    ),
    workspace.onDidChangeWorkspaceFolders(release),
    extensions.onDidChange(release),
    checks,
    { dispose: release },
  );
}

/** Only TypeScript can be asked whether it is loading. Asking starts nothing that a loaded script has not. */
async function languageStatus(): Promise<Output<"languageStatus">> {
  const script = loadedDocuments().find(isScript);
  const isLoading = script
    ? await Promise.race([projectsLoaded(script).then(() => false), delay(BUSY_MS, true)])
    : false;
  return { isLoading, warnings: workspace.isTrusted ? [] : [UNTRUSTED] };
}
