import { commands, Disposable, extensions } from "vscode";
import type { CommandReport } from "../../protocol/extensions";
import type { Link } from "../link";
import { Internals } from "./internals";

/** In a translated window, a text comes with its original. */
type Text = string | { value?: string } | undefined;
type Declaration = { command?: unknown; title?: Text; category?: Text } | null | undefined;
type Manifest = { contributes?: { commands?: Declaration | Declaration[] } | null };

export function answerCommands({ server }: Link): Disposable {
  return Disposable.from(
    server.answer("commands", listCommands),
    server.answer("registeredCommands", async ({ ids }) => {
      const registered = new Set(await commands.getCommands());
      return ids.filter((id) => registered.has(id));
    }),
  );
}

async function listCommands(): Promise<CommandReport[]> {
  const [registered, internals] = await Promise.all([commands.getCommands(true), Internals.find()]);
  const manifests = new Map<string, Manifest>([
    ...(internals?.manifests() ?? []),
    ...extensions.all.map(({ id, packageJSON }) => [id.toLowerCase(), packageJSON as Manifest] as const),
  ]);
  const reports = new Map<string, CommandReport>(registered.map((id) => [id, { id }]));
  for (const [plugin_id, { contributes }] of manifests) {
    for (const declaration of [contributes?.commands].flat()) {
      const id = declaration?.command;
      if (typeof id === "string") reports.set(id, { id, title: titleOf(declaration), plugin_id });
    }
  }
  for (const [id, owner] of internals?.commandOwners() ?? []) {
    const report = reports.get(id);
    if (report) report.plugin_id = owner;
  }
  return [...reports.values()];
}

/** As the command palette shows it. */
function titleOf(declaration: Declaration): string | undefined {
  const texts = [declaration?.category, declaration?.title].map((text) =>
    typeof text === "string" ? text : text?.value,
  );
  return texts.filter(Boolean).join(": ") || undefined;
}
