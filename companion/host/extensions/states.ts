import { Disposable, type Extension, extensions } from "vscode";
import { messageOf } from "../../../server/kernel/errors";
import type { ExtensionReport, ExtensionsReport } from "../../protocol/extensions";
import type { Link } from "../link";
import { Internals, type Waking } from "./internals";

const MAX_ERROR_LENGTH = 2000;

type Manifest = { version?: string; isBuiltin?: boolean };
type Outcome = Pick<ExtensionReport, "state" | "error">;

export function answerExtensions({ server }: Link): Disposable {
  return Disposable.from(
    server.answer("extensions", reportExtensions),
    server.answer("manifest", ({ id }) => (extensions.getExtension(id)?.packageJSON as Manifest) ?? null),
  );
}

async function reportExtensions(): Promise<ExtensionsReport> {
  const internals = await Internals.find();
  const wakings = internals?.wakings();
  const owners = [...(internals?.commandOwners() ?? [])];
  const reports = await Promise.all(
    extensions.all.map(async (extension): Promise<ExtensionReport> => {
      const id = extension.id.toLowerCase();
      const { version, isBuiltin = false } = extension.packageJSON as Manifest;
      const waking = wakings?.get(id);
      return {
        id,
        version,
        path: extension.extensionPath,
        isBuiltin,
        ...(await outcomeOf(extension, waking)),
        event: waking?.event,
        wokenBy: waking?.origin === id ? undefined : waking?.origin,
        commands: owners.flatMap(([command, owner]) => (owner === id ? command : [])),
      };
    }),
  );
  const here = new Set(reports.map(({ id }) => id));
  const elsewhere = [...(internals?.manifests().keys() ?? [])].filter((id) => !here.has(id));
  return {
    extensions: reports,
    elsewhere,
    seesInternals: internals !== undefined,
    startTime: performance.timeOrigin,
  };
}

/** `isActive` only says that the activation has ended. `activate` then runs nothing again, and tells how it went. */
async function outcomeOf(extension: Extension<unknown>, waking: Waking | undefined): Promise<Outcome> {
  if (!extension.isActive) return { state: waking ? "activating" : "inactive" };
  try {
    await extension.activate();
    return { state: "active" };
  } catch (error) {
    return { state: "failed", error: messageOf(error).slice(0, MAX_ERROR_LENGTH) };
  }
}
