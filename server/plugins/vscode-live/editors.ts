import { basename } from "node:path";
import { LANGUAGE_WAIT_MS } from "../../../companion/protocol/editors";
import type { Input, Requests } from "../../../companion/protocol/messages";
import type { PluginContext } from "../../kernel/plugin";
import {
  editorChanged,
  editorProvidersPoint,
  type LiveEditor,
  MAX_SELECTION_LENGTH,
} from "../editors/plugin";
import type { Services } from "../services";
import type { Host } from "./host";
import type { Windows } from "./windows";

/** The window keeps its own time, and says what it waited for. This is for one that cannot. */
const GRACE_MS = 5000;

export function offerEditors(context: PluginContext<Services>, windows: Windows): void {
  context.contribute(editorProvidersPoint, {
    name: "vscode",
    list: () => windows.list().map(({ host }) => editorOf(host)),
  });
  context.onRelease(
    windows.onOpen(({ host, ended }) => {
      const announce = (): void => context.publish(editorChanged(host.id));
      const release = host.on("editorsChanged", announce);
      ended.addEventListener("abort", () => void release(), { once: true });
      // A window that comes back may have changed meanwhile.
      announce();
    }),
  );
}

function editorOf(host: Host): LiveEditor {
  const patiently =
    <Name extends keyof Requests>(name: Name) =>
    (input: Input<Name>, signal: AbortSignal) =>
      host.ask(name, input, { signal, timeoutMs: LANGUAGE_WAIT_MS + GRACE_MS });
  return {
    id: host.id,
    name: host.facts.workspace,
    folders: async () => host.facts.folders,
    editors: {
      tabs: (signal) => host.ask("tabs", {}, { signal }),
      active: (signal) => host.ask("caret", { maxSelection: MAX_SELECTION_LENGTH }, { signal }),
      open: (place, signal) => host.ask("open", place, { signal }),
      async indexing(signal) {
        const { isLoading, warnings } = await host.ask("languageStatus", {}, { signal });
        const state = { indexing: isLoading, ready: !isLoading && warnings.length === 0 };
        return {
          projects: host.facts.folders.map((path) => ({ name: basename(path), path, ...state })),
          warnings,
        };
      },
    },
    code: {
      problems: patiently("problems"),
      structure: patiently("structure"),
      symbols: patiently("symbols"),
      usages: patiently("usages"),
      definitions: patiently("definitions"),
    },
    commands: {
      list: (signal) => host.ask("commands", {}, { signal }),
      run: (input, signal) =>
        host.ask("runCommand", input, { signal, timeoutMs: input.timeoutMs + GRACE_MS }),
    },
  };
}
