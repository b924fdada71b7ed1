/** Puts what a window has loaded together with what its install declares. */
import coerce from "semver/functions/coerce";
import satisfies from "semver/functions/satisfies";
import type { ExtensionReport, ExtensionsReport } from "../../../companion/protocol/extensions";
import type { WindowFacts } from "../../../companion/protocol/messages";
import type { ExtensionModel, IdeModel, PluginModel } from "../explorer/plugin";
import { pointsUsedBy } from "../vscode/plugin";

const PLUGIN_STATES = {
  inactive: "declared",
  activating: "starting",
  active: "active",
  failed: "failed",
} as const;

/** VS Code refuses most of npm's ranges, such as `*` and `~1.85.0`. */
const ENGINE_RANGE = /^(\^|>=)?\d+\.(\d+|x)\.(\d+|x)(-.*)?$/;

const NO_INTERNALS =
  "This editor does not let the companion see what woke an extension, who registered a command, " +
  "or which extensions run in another host.";

interface WindowReport extends Omit<ExtensionsReport, "extensions"> {
  loaded: { extension: ExtensionReport; manifest: PluginModel }[];
  /** Of the declared commands, those that can be run without waking anything. */
  registered: Set<string>;
  facts: WindowFacts;
}

export function modelOf(report: WindowReport, declared?: IdeModel): IdeModel {
  const { loaded, registered, elsewhere, facts } = report;
  const here = new Set(loaded.map(({ extension }) => extension.id));
  const others = (declared?.plugins ?? []).filter(({ id }) => !here.has(id));
  const plugins = [
    ...loaded.map(({ extension, manifest }) => asLoaded(copyOf(manifest), extension, registered)),
    ...others.map((plugin) => (elsewhere.includes(plugin.id) ? asForeign(plugin) : asAbsent(plugin, facts))),
  ];
  return {
    plugins,
    warnings: report.seesInternals ? [] : [NO_INTERNALS],
    implied_points: pointsUsedBy([...plugins, ...(declared?.plugins ?? [])]),
    // Such as those on the user's own computer, on which an extension here may depend.
    provided_names: elsewhere,
    ids_ignore_case: true,
  };
}

/** An index completes its rows in place, so it cannot share them with the install's. */
function copyOf(plugin: PluginModel): PluginModel {
  return { ...plugin, extensions: plugin.extensions.map((extension) => ({ ...extension })) };
}

function asLoaded(plugin: PluginModel, report: ExtensionReport, registered: Set<string>): PluginModel {
  const { state, event, wokenBy, error, commands, path } = report;
  const declared = plugin.actions ?? [];
  const inCode = commands.filter((id) => !declared.includes(id));
  // Until an extension has run, its commands are offered on the strength of its manifest.
  const hasRun = state === "active" || state === "failed";
  return {
    ...plugin,
    path,
    state: PLUGIN_STATES[state],
    warnings: plugin.state === "disabled" ? [] : plugin.warnings,
    activation: {
      state: state === "activating" ? "inactive" : state,
      event,
      by_plugin_id: wokenBy,
      note: state === "activating" ? "It has been woken, and is still activating." : undefined,
    },
    activation_error: error,
    actions: [...declared.filter((id) => !hasRun || registered.has(id)), ...inCode],
    extensions: [...plugin.extensions, ...inCode.map(commandInCode)],
  };
}

function commandInCode(name: string): ExtensionModel {
  return { extension_point_name: "commands", name, additional_attributes: {}, registered_in_code: true };
}

function asForeign(plugin: PluginModel): PluginModel {
  const note = "It runs in another extension host, such as the browser's, so Porthole cannot see if it woke.";
  return { ...copyOf(plugin), state: "declared", activation: { state: "inactive", note } };
}

/** Installed, and not loaded. The editor does not say why, so the reason is worked out. */
function asAbsent(plugin: PluginModel, { version, isTrusted }: WindowFacts): PluginModel {
  const absent = (state: PluginModel["state"], note: string): PluginModel => ({
    ...plugin,
    state,
    activation: { state: "inactive", note },
    extensions: [],
    actions: plugin.actions && [],
  });
  if (plugin.state === "failed") return absent("failed", "It is not loaded, because its manifest is broken.");
  if (plugin.state === "disabled") return absent("disabled", "It is not loaded, because it is disabled.");
  const misfit = misfitOf(plugin, version);
  if (misfit) {
    const note = `It is not loaded, because ${misfit}.`;
    return { ...absent("failed", note), warnings: [note, ...plugin.warnings] };
  }
  if (!isTrusted && plugin.needs_trust)
    return absent("disabled", "It is not loaded, because the workspace is not trusted.");
  return absent(
    "disabled",
    "It is not loaded. It or a dependency is disabled in this window, it needs a desktop, or it waits for a reload.",
  );
}

/** VS Code checks no built-in extension, and takes one that was made for 0.x. */
function misfitOf({ is_bundled, since_build: range = "" }: PluginModel, version: string): string | undefined {
  if (is_bundled || /^(\^|>=)0\./.test(range)) return undefined;
  if (!ENGINE_RANGE.test(range.trim()))
    return `its engines.vscode is ${JSON.stringify(range)}, and VS Code takes only a form such as "^1.85.0"`;
  if (satisfies(coerce(version) ?? version, range)) return undefined;
  return `it needs VS Code ${range}, and this is ${version}`;
}
