import { CircleX } from "lucide-react";
import type { ReactNode } from "react";
import type { IdeInfo, PluginInfo } from "@/server/plugins/explorer/schemas";
import { lookOfPlugin } from "../icons";
import { type Outline, stateOf } from "../outline";
import { TargetLink } from "../place";
import { Entry, List, Mono } from "./parts";

export function ActivationError({ activation }: Pick<PluginInfo, "activation">): ReactNode {
  if (!activation?.error) return null;
  return (
    <div
      role="note"
      aria-label="Activation error"
      className="flex max-w-3xl gap-2 rounded-lg border bg-panel p-3"
    >
      <CircleX className="mt-0.5 size-3.5 shrink-0 text-danger" />
      <div className="min-w-0">
        <p className="font-medium">It failed to activate</p>
        <p className="mt-1 font-mono text-xs wrap-anywhere whitespace-pre-wrap">{activation.error}</p>
      </div>
    </div>
  );
}

export function wokenBy(activation: PluginInfo["activation"]): ReactNode {
  if (!activation?.event) return undefined;
  const { event, by_plugin_id: plugin } = activation;
  return (
    <>
      <Mono>{event}</Mono>
      {plugin && (
        <>
          , through <TargetLink to={{ plugin }}>{plugin}</TargetLink>
        </>
      )}
    </>
  );
}

/** A window's extensions that have failed or run, the user's own first. */
export function Activations({ ide, outline }: { ide: IdeInfo; outline: Outline }): ReactNode {
  if (!ide.window) return null;
  const plugins = [...outline.plugins.values()].toSorted(
    (a, b) => Number(a.info.is_bundled) - Number(b.info.is_bundled),
  );
  return Object.entries({ failed: "Failed", starting: "Still activating", active: "Active" }).map(
    ([state, title]) => (
      <List key={state} title={title} items={plugins.filter(({ info }) => info.state === state)}>
        {(plugin) => (
          <Entry look={lookOfPlugin(plugin)} note={plugin.info.activation?.event ?? stateOf(plugin.info)}>
            <TargetLink to={{ plugin: plugin.info.id }}>{plugin.info.name}</TargetLink>
          </Entry>
        )}
      </List>
    ),
  );
}
