import { useQuery } from "@tanstack/react-query";
import { FileX } from "lucide-react";
import type { ReactNode } from "react";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import type { ToolOutputs } from "../../api/client";
import { useClient } from "../../api/provider";
import { Select } from "../../ui/field";
import { formatCount } from "../../ui/format";
import { Segmented } from "../../ui/segmented";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import { lookOfDependency, lookOfPlugin, lookOfPoint } from "../icons";
import { type Dependency, type Plugin, remarksOn, stateOf, targetOf, titleOf } from "../outline";
import { PlaceLink, TABS, TargetLink, usePlace } from "../place";
import { ActivationError, wokenBy } from "./activation";
import { DependencyGraph } from "./dependency-graph";
import { readable } from "./description";
import { Body, Entry, Facts, Header, List, Mono, Warnings } from "./parts";
import { Source } from "./source";
import { Topics } from "./topics";

type Details = ToolOutputs["arch_get_plugin_details"];

/** The outline has the points and the extensions already, and the topics may take seconds to find. */
const SECTIONS = {
  include_declared_extension_points: false,
  include_registered_extensions: false,
  include_topics: false,
  include_actions: true,
};

export function PluginDetails({ ide, plugin }: { ide: IdeInfo; plugin: Plugin }): ReactNode {
  const { tools } = useClient();
  const { place, go } = usePlace();
  const { id, name } = plugin.info;
  const tab = place.tab ?? (place.mode === "dependencies" ? "graph" : "overview");
  const input = { ide_id: ide.ide_id, plugin_id: id, ...SECTIONS };
  const { data, error, refetch } = useQuery(
    tools.arch_get_plugin_details.queryOptions(input, { enabled: tab !== "graph" }),
  );

  const content = (): ReactNode => {
    if (tab === "graph") return <DependencyGraph plugin={plugin} />;
    if (error) return <ErrorState title="The plugin could not be read" error={error} onRetry={refetch} />;
    if (!data) return <LoadingState label="Loading the plugin…" />;
    return tab === "source" ? (
      <Descriptors details={data} />
    ) : (
      <Overview ide={ide} plugin={plugin} details={data} />
    );
  };
  return (
    <>
      <Header look={lookOfPlugin(plugin)} title={name} kind="Plugin" copy={{ what: "Plugin id", text: id }}>
        <div className="max-sm:grow">
          <Segmented label="Show" value={tab} options={TABS} onChange={(next) => go({ tab: next })} />
        </div>
      </Header>
      <div className="flex min-h-0 grow flex-col">{content()}</div>
    </>
  );
}

function Overview({ ide, plugin, details }: { ide: IdeInfo; plugin: Plugin; details: Details }): ReactNode {
  const { id, description, since_build, until_build, path, activation, is_bundled, ...more } = details.plugin;
  const counts = [
    formatCount(more.declared_extension_points_count, "point"),
    formatCount(more.registered_extensions_count, "extension"),
    formatCount(more.services_count, "service"),
    formatCount(more.listeners_count, "listener"),
  ];
  const name = (text: string): ReactNode => (
    <Entry>
      <Mono>{text}</Mono>
    </Entry>
  );
  return (
    <Body>
      <ActivationError activation={activation} />
      <Warnings warnings={more.warnings} />
      {description && <p className="max-w-3xl wrap-anywhere whitespace-pre-line">{readable(description)}</p>}
      <Facts
        facts={[
          ["Id", <Mono key="id">{id}</Mono>],
          ["Version", more.version],
          ["Vendor", more.vendor],
          ["State", `${stateOf(details.plugin)}${is_bundled ? ", bundled" : ""}`],
          ["Why", activation?.note],
          ["Woken by", wokenBy(activation)],
          [
            "Compatible with",
            (since_build || until_build) && [since_build, until_build].filter(Boolean).join(" to "),
          ],
          ["Path", path && <Mono key="path">{path}</Mono>],
          [ide.counts === "loaded" ? "Loaded" : "Declared", counts.join(", ")],
          [
            "If disabled",
            <PlaceLink key="check" to={{ view: "check", without: id, q: "" }}>
              See what would break
            </PlaceLink>,
          ],
        ]}
      />
      <List title="Depends on" items={plugin.dependencies}>
        {dependencyEntry}
      </List>
      <List title="Needed by" items={plugin.dependents}>
        {dependencyEntry}
      </List>
      <List title="Extension points" items={plugin.points}>
        {(point) => (
          <Entry look={lookOfPoint(point)} note={formatCount(point.extensions.length, "extension")}>
            <TargetLink to={{ point: point.name }}>{point.name}</TargetLink>
          </Entry>
        )}
      </List>
      <List title="Extensions" items={[...plugin.extensionsByPoint.values()].flat()}>
        {(extension) => (
          <Entry look="extension" note={extension.point}>
            <TargetLink to={targetOf(extension)}>{titleOf(extension)}</TargetLink>
          </Entry>
        )}
      </List>
      <List title="Services" items={details.services}>
        {({ implementation_class, interface_class, area }) => (
          <Entry note={interface_class ? `${area}, as ${interface_class}` : area}>
            <Mono>{implementation_class}</Mono>
          </Entry>
        )}
      </List>
      <List title="Light services created so far" items={details.light_services}>
        {({ implementation_class, area, projects }) => (
          <Entry note={projects?.join(", ") ?? area}>
            <Mono>{implementation_class}</Mono>
          </Entry>
        )}
      </List>
      <List title="Listeners" items={details.listeners}>
        {({ listener_class, topic_class }) => (
          <Entry note={`of ${topic_class}`}>
            <Mono>{listener_class}</Mono>
          </Entry>
        )}
      </List>
      {ide.kind !== "porthole" && ide.kind !== "vscode" && <Topics ideId={ide.ide_id} pluginId={id} />}
      <List title={ide.kind === "vscode" ? "Commands" : "Actions"} items={details.actions}>
        {name}
      </List>
      <List title="Aliases" items={more.aliases}>
        {name}
      </List>
      <List title="Content modules" items={more.content_modules}>
        {name}
      </List>
      <List title="Files that it names but lacks" items={more.missing_files}>
        {name}
      </List>
    </Body>
  );
}

function dependencyEntry(dependency: Dependency): ReactNode {
  const { id, plugin } = dependency;
  const note = [plugin && plugin.info.name !== id && id, remarksOn(dependency)].filter(Boolean).join(" · ");
  return (
    <Entry look={lookOfDependency(dependency)} note={note}>
      {plugin ? <TargetLink to={{ plugin: id }}>{plugin.info.name}</TargetLink> : <span>{id}</span>}
    </Entry>
  );
}

function Descriptors({ details: { plugin } }: { details: Details }): ReactNode {
  const { place, go } = usePlace();
  const { id, descriptors } = plugin;
  const descriptor = descriptors.find((path) => path === place.descriptor) ?? descriptors[0];
  if (!descriptor) {
    return (
      <EmptyState
        icon={FileX}
        title="No descriptor"
        description="This plugin registers in code, or its files could not be read."
      />
    );
  }
  const picker = (
    <Select
      aria-label="Descriptor"
      value={descriptor}
      onChange={(event) => go({ descriptor: event.target.value })}
      className="max-w-lg text-ink"
    >
      {descriptors.map((path) => (
        <option key={path}>{path}</option>
      ))}
    </Select>
  );
  return (
    <Source pluginId={id} descriptor={descriptor} caption={descriptors.length > 1 ? picker : undefined} />
  );
}
