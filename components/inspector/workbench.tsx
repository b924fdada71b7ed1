import { Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import type { ComponentInfo } from "@/server/plugins/inspector/schemas";
import { errorCode } from "../api/client";
import { Button } from "../ui/button";
import { Segmented } from "../ui/segmented";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { useMediaQuery, WIDE_SCREEN } from "../ui/use-media-query";
import { ComponentsPane } from "./components/components-pane";
import { PropertiesPane } from "./components/properties-pane";
import { useComponents } from "./components/use-components";
import { ConsolePane } from "./console-pane";
import { PicturePane } from "./picture/picture-pane";
import { TABS, usePlace } from "./place";
import { type LiveFrame, useLivePage } from "./use-live-page";
import { has } from "./use-pages";

export function Workbench({ pageId }: { pageId: string }): ReactNode {
  const { show } = usePlace();
  const { frame, error, retry } = useLivePage(pageId);
  if (frame) return <Panes pageId={pageId} frame={frame} trouble={error} />;
  if (!error) return <LoadingState label="Opening the page…" />;
  if (errorCode(error) !== "not_found")
    return <ErrorState title="The page could not be shown" error={error} onRetry={retry} />;
  // The rest of the message is advice for a program.
  const [cause = ""] = error.message.split(/(?<=\.) /);
  return (
    <EmptyState icon={Unplug} title="This page is not open" description={cause}>
      <Button onClick={() => show(null)}>Choose a page</Button>
    </EmptyState>
  );
}

function Panes({ pageId, frame, trouble }: { pageId: string; frame: LiveFrame; trouble?: Error }): ReactNode {
  const { place, set } = usePlace();
  const isWide = useMediaQuery(WIDE_SCREEN);
  const components = useComponents(pageId);
  const [hovered, setHovered] = useState<ComponentInfo>();

  const panes = {
    page: <PicturePane {...{ pageId, frame, trouble, components, hovered }} onHover={setHovered} />,
    tree: <ComponentsPane components={components} onHover={setHovered} />,
    properties: <PropertiesPane page={frame.page} components={components} />,
    console: <ConsolePane pageId={pageId} />,
  };
  const hasConsole = has(frame.page, "console");

  if (isWide) {
    return (
      <Split id="inspector" orientation="horizontal" secondSize="38%" label="Resize the page">
        {hasConsole ? (
          <Split id="inspector-page" orientation="vertical" secondSize="24%" label="Resize the console">
            {panes.page}
            {panes.console}
          </Split>
        ) : (
          panes.page
        )}
        <Split
          id="inspector-components"
          orientation="vertical"
          secondSize="45%"
          label="Resize the properties"
        >
          {panes.tree}
          {panes.properties}
        </Split>
      </Split>
    );
  }
  const { console: _console, ...withoutConsole } = TABS;
  // The other panes can show nothing new until the dialog is answered.
  const tab = frame.dialog || (place.tab === "console" && !hasConsole) ? "page" : place.tab;
  const tabs = (hasConsole ? TABS : withoutConsole) as typeof TABS;
  return (
    <div className="flex h-full flex-col">
      <div className="border-b p-1.5">
        <Segmented label="Pane" value={tab} options={tabs} onChange={(next) => set({ tab: next })} />
      </div>
      <div className="min-h-0 grow">{panes[tab]}</div>
    </div>
  );
}

interface SplitProps {
  /** The name under which the sizes are remembered. */
  id: string;
  orientation: "horizontal" | "vertical";
  secondSize: string;
  label: string;
  children: [ReactNode, ReactNode];
}

function Split({ id, orientation, secondSize, label, children: [first, second] }: SplitProps): ReactNode {
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, onlySaveAfterUserInteractions: true });
  const isRow = orientation === "horizontal";
  return (
    <Group orientation={orientation} defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
      <Panel id={`${id}-first`} minSize={isRow ? 360 : 120}>
        {first}
      </Panel>
      <Separator
        aria-label={label}
        className={`${isRow ? "w-px" : "h-px"} bg-line outline-offset-0 data-[separator=active]:bg-accent data-[separator=hover]:bg-accent`}
      />
      <Panel id={`${id}-second`} defaultSize={secondSize} minSize={isRow ? 300 : 40}>
        {second}
      </Panel>
    </Group>
  );
}
