import { commands, Disposable, window, workspace } from "vscode";
import type { Api } from "../../../server/client/api";
import { messageOf } from "../../../server/kernel/errors";
import type { ControlAction } from "../../../server/plugins/stacks/schemas";
import { lookOf } from "./items";
import type { Listing } from "./listing";
import { asPlainText } from "./plain-text";
import { processIdOf, type Row, type TerminalRow, titleOf, withTerminals } from "./rows";
import type { SocketApi } from "./socket-api";
import type { Terminals } from "./terminals";

/** The view's commands. */
export function registerActions(api: SocketApi, listing: Listing, terminals: Terminals): Disposable {
  const actions = {
    start: (row: Row) => control(api, row, "start"),
    stop: (row: Row) => control(api, row, "stop"),
    restart: (row: Row) => control(api, row, "restart"),

    async open(given?: TerminalRow) {
      const row = given ?? (await chooseRow(listing));
      if (row) terminals.open(row);
    },

    async run() {
      const folder = await chooseFolder();
      const prompt = `Porthole runs it in ${folder}, and keeps it running when the editor is closed.`;
      const command = folder && (await window.showInputBox({ prompt, placeHolder: "npm run dev" }));
      if (!command) return;
      const { process_id } = await api.in(folder).call("launch_process", { command, show_in_terminal: true });
      const row = withTerminals(await listing.refresh()).find((one) => processIdOf(one) === process_id);
      if (row) terminals.open(row);
    },

    async startStack() {
      const folder = await chooseFolder();
      if (folder) await api.in(folder).call("stack_up", { file: folder });
    },
  };
  return Disposable.from(
    ...Object.entries(actions).map(([name, action]) =>
      commands.registerCommand(`porthole.${name}`, (row: TerminalRow) =>
        action(row).catch((error: unknown) => void window.showErrorMessage(asPlainText(messageOf(error)))),
      ),
    ),
  );
}

/** The editor gives no row if the view was being drawn again at the click. */
async function control(api: Api, row: Row | undefined, action: ControlAction): Promise<void> {
  if (!row) throw new Error("The list changed just then, so nothing was done. Try again.");
  if (action !== "stop") requireTrust();
  if (row.kind !== "run") {
    const service = row.kind === "service" ? row.service.name : undefined;
    await api.call("stack_control", { stack_id: row.stack.stack_id, service, action });
    return;
  }
  const { process_id } = row.run;
  if (action !== "stop") {
    const { reused } = await api.call("restart_process", { process_id });
    const notice = `"${titleOf(row)}" is already running again, so nothing was started.`;
    if (reused) void window.showInformationMessage(asPlainText(notice));
    return;
  }
  const { error_message } = await api.call("kill_process", { process_id });
  if (error_message) throw new Error(error_message);
}

async function chooseRow(listing: Listing): Promise<TerminalRow | undefined> {
  const rows = withTerminals(await listing.refresh()).filter(processIdOf);
  if (rows.length === 0) throw new Error("Porthole runs nothing in this workspace.");
  const choices = rows.map((row) => ({
    row,
    label: asPlainText(titleOf(row)),
    description: lookOf(row).state,
  }));
  return (await window.showQuickPick(choices, { placeHolder: "The run to open as a terminal" }))?.row;
}

/** The manifest's `enablement` only greys a command out. A key binding or a link still runs it. */
function requireTrust(): void {
  if (!workspace.isTrusted) throw new Error("Porthole starts nothing here until you trust this workspace.");
}

/** To start something in. */
async function chooseFolder(): Promise<string | undefined> {
  requireTrust();
  const [first, second] = workspace.workspaceFolders ?? [];
  if (!first) throw new Error("Open a folder first.");
  return (second ? await window.showWorkspaceFolderPick() : first)?.uri.fsPath;
}
