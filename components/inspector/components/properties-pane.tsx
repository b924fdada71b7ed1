import { useMutation, useQuery } from "@tanstack/react-query";
import { Copy, ImageDown, MousePointerClick, SquareDashedMousePointer } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ComponentInfo, PageInfo, Property } from "@/server/plugins/inspector/schemas";
import type { ToolOutputs } from "../../api/client";
import { useClient } from "../../api/provider";
import { useCommands } from "../../shell/commands";
import { Button } from "../../ui/button";
import { copyText } from "../../ui/clipboard";
import { Input } from "../../ui/field";
import { IconButton } from "../../ui/icon-button";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import { downloadScreenshot } from "../download";
import { usePlace } from "../place";
import { reporting } from "../use-pages";
import { Items } from "./items";
import { ComponentLabel, shortClassOf } from "./label";
import { Owner } from "./owner";
import type { Components } from "./use-components";

const GROUPS = {
  "": "State",
  accessible: "Accessibility",
  attribute: "Attributes",
  style: "Computed style",
  client: "Client properties",
};
const FIELD_ROLES = /^(textbox|searchbox|spinbutton|text|password text)$/;

interface PropertiesPaneProps {
  page: PageInfo;
  components: Pick<Components, "selected" | "isMissing">;
}

export function PropertiesPane({
  page,
  components: { selected, isMissing },
}: PropertiesPaneProps): ReactNode {
  const isAwaited = usePlace().place.node !== null && !isMissing;
  return (
    <section aria-label="Properties" className="flex h-full flex-col overflow-hidden">
      {selected && <Properties key={selected.id} page={page} component={selected} />}
      {!selected && isAwaited && <LoadingState label="Finding the component…" />}
      {!selected && !isAwaited && (
        <EmptyState
          icon={SquareDashedMousePointer}
          title={isMissing ? "That component is not on the page now" : "Nothing is selected"}
          description="Pick a component in the picture or in the tree."
        />
      )}
    </section>
  );
}

function Properties({ page, component }: { page: PageInfo; component: ComponentInfo }): ReactNode {
  const { tools, rpc } = useClient();
  const { page_id: pageId, ide_id } = page;
  const { plugin_id } = component;
  const which = { page_id: pageId, component_id: component.id };
  const { data, error, refetch } = useQuery(tools.ui_get_properties.queryOptions(which, { staleTime: 0 }));
  const clicking = useMutation(tools.ui_click.mutationOptions(reporting));
  const click = (): void => clicking.mutate(which);
  const download = (): void =>
    downloadScreenshot(rpc.screenshot_capture.query(which), shortClassOf(component));
  const copyXpath = (): void => void (data && copyText(data.selectors.xpath, "XPath"));
  const group = "Actions";
  useCommands([
    { id: "component.click", group, label: "Click the component", icon: MousePointerClick, run: click },
    {
      id: "component.download",
      group,
      label: "Download the component's picture",
      icon: ImageDown,
      run: download,
    },
    { id: "component.xpath", group, label: "Copy the component's XPath", icon: Copy, run: copyXpath },
  ]);

  return (
    <>
      <div className="flex h-10 shrink-0 items-center gap-1 border-b pr-1.5 pl-3 pointer-coarse:h-12">
        <h2 className="mr-1 flex min-w-0 grow">
          <ComponentLabel component={component} />
        </h2>
        <IconButton icon={MousePointerClick} label="Click it" onClick={click} />
        <IconButton icon={ImageDown} label="Download its picture" onClick={download} />
      </div>
      <section aria-label="Values" tabIndex={0} className="min-h-0 grow overflow-y-auto">
        {ide_id && plugin_id && <Owner ideId={ide_id} pluginId={plugin_id} />}
        {(FIELD_ROLES.test(component.accessible_role ?? "") || component.class === "textarea") && (
          <Typing pageId={pageId} componentId={component.id} />
        )}
        <Items {...which} />
        {data && <Values {...data} />}
        {!data && error && (
          <ErrorState title="The properties could not be read" error={error} onRetry={refetch} />
        )}
        {!data && !error && <LoadingState label="Reading the properties…" />}
      </section>
    </>
  );
}

/** The way to type on a phone, which has no keys to pass on. */
function Typing({ pageId, componentId }: { pageId: string; componentId: string }): ReactNode {
  const [text, setText] = useState("");
  const typing = useMutation(useClient().tools.ui_type.mutationOptions(reporting));
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        typing.mutate({ page_id: pageId, component_id: componentId, text, clear: true });
        setText("");
      }}
      className="flex gap-1.5 px-3 pt-2.5"
    >
      <Input
        aria-label="Text to fill in"
        placeholder="Text to fill in"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Button type="submit">Fill</Button>
    </form>
  );
}

function Values({ component_id, selectors, bounds, properties, warnings }: ToolOutputs["ui_get_properties"]) {
  const box = { name: "bounds", value: `${bounds.width} × ${bounds.height} at ${bounds.x}, ${bounds.y}` };
  const inGroup = (prefix: string): Property[] =>
    [box, ...properties].flatMap(({ name, value }) => {
      const [, group = "", rest = name] = /^(\w+)\.(.+)/.exec(name) ?? [];
      return group === prefix ? { name: rest, value } : [];
    });
  const copyable = [
    { name: "XPath", value: selectors.xpath },
    { name: "CSS selector", value: selectors.css },
    { name: "Component id", value: component_id },
  ].filter(({ value }) => value !== "");
  return (
    <div className="flex flex-col gap-3 px-3 py-2.5">
      <Group title="Selectors" rows={copyable} canCopy />
      {warnings.length > 0 && <p className="text-xs text-muted">{warnings.join(" ")}</p>}
      {Object.entries(GROUPS).map(([prefix, title]) => (
        <Group key={prefix} title={title} rows={inGroup(prefix)} />
      ))}
    </div>
  );
}

function Group({ title, rows, canCopy }: { title: string; rows: Property[]; canCopy?: boolean }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <div>
      <h3 className="mb-1 text-xs font-medium">{title}</h3>
      <dl className="text-xs">
        {rows.map(({ name, value }) => (
          <div key={name} className="flex items-baseline gap-2 py-0.5">
            <dt className="w-28 shrink-0 wrap-anywhere text-muted">{name}</dt>
            <dd className="flex min-w-0 grow items-baseline gap-1.5 font-mono">
              {name.endsWith("color") && /^[a-z]+\([^()]+\)$/.test(value) && (
                <span
                  style={{ backgroundColor: value }}
                  className="size-2.5 shrink-0 rounded-xs border border-line-strong"
                />
              )}
              <bdi className="min-w-0 grow wrap-anywhere">{value}</bdi>
              {canCopy && (
                <IconButton
                  icon={Copy}
                  label={`Copy ${name}`}
                  onClick={() => void copyText(value, name)}
                  className="-my-1 -mr-1.5 h-6! self-start"
                />
              )}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
