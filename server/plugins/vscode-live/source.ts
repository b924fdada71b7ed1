import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { ExtensionReport } from "../../../companion/protocol/extensions";
import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import { type IdeModel, ideSourcesPoint, type LiveSource, type PluginModel } from "../explorer/plugin";
import { idesPlugin } from "../ides/plugin";
import type { Services } from "../services";
import { pluginFrom } from "../vscode/plugin";
import type { Host } from "./host";
import { modelOf } from "./model";
import type { EditorWindow, Windows } from "./windows";

const FINGERPRINT_MS = 10_000;

/** Each window is a row of the Explorer for as long as it is open. */
export function offerToExplorer(context: PluginContext<Services>, windows: Windows): void {
  const ides = context.use(idesPlugin);
  context.onRelease(
    windows.onOpen((window) => {
      const showsErrors = (call: CallContext): boolean =>
        context.dispatcher.can(call.caller, { role: "operator" }) &&
        ides.isAdmitted(window.host.program, call);
      const release = context.contribute(ideSourcesPoint, liveSourceOf(window, showsErrors));
      window.ended.addEventListener("abort", () => void release(), { once: true });
    }),
  );
}

function liveSourceOf(
  { host, ended }: EditorWindow,
  showsErrors: (call: CallContext) => boolean,
): LiveSource {
  const { id, pid, instance, facts } = host;
  const ask: Host["ask"] = (name, input, options) =>
    host.ask(name, input, { ...options, signal: ended }).catch((error: unknown) => {
      throw ended.aborted
        ? new PortholeError("not_found", `The window ${facts.workspace} has closed.`)
        : error;
    });

  /** The install has nearly all. The window is asked for one that is elsewhere, or has been edited since it loaded. */
  async function manifestOf(
    extension: ExtensionReport,
    startTime: number,
    declared?: IdeModel,
  ): Promise<PluginModel> {
    const onDisk = declared?.plugins.find((plugin) => plugin.id === extension.id);
    const isSame = onDisk && onDisk.version === extension.version && onDisk.state !== "failed";
    if (isSame && (extension.isBuiltin || !(await isEditedSince(extension, startTime)))) return onDisk;
    const manifest = await ask("manifest", { id: extension.id });
    const plugin = pluginFrom(manifest ?? {}, extension.id, extension.isBuiltin);
    return isSame ? { ...plugin, descriptors: onDisk.descriptors } : plugin;
  }

  return {
    id,
    pid,
    kind: "vscode",
    name: facts.workspace,
    version: instance?.version ?? facts.version,
    install: instance?.path ?? facts.appRoot,
    extensionsPath: instance?.extensionsPath ?? host.extensionsPath,
    followsInstall: true,
    window: () => ({ product: instance?.name ?? facts.appName, folders: host.facts.folders }),
    showsErrors,
    async fingerprint() {
      const report = await ask("extensions", {}, { timeoutMs: FINGERPRINT_MS });
      return createHash("sha256")
        .update(JSON.stringify([report, host.facts]))
        .digest("hex");
    },
    async read(declared) {
      const report = await ask("extensions", {});
      const loaded = await Promise.all(
        report.extensions.map(async (extension) => ({
          extension,
          manifest: await manifestOf(extension, report.startTime, declared),
        })),
      );
      const ids = loaded.flatMap(({ manifest }) => manifest.actions ?? []);
      const registered = new Set(await ask("registeredCommands", { ids }));
      return modelOf({ ...report, loaded, registered, facts: host.facts }, declared);
    },
  };
}

async function isEditedSince({ path }: ExtensionReport, time: number): Promise<boolean> {
  const stats = await stat(join(path, "package.json")).catch(() => undefined);
  return !stats || stats.mtimeMs > time;
}
