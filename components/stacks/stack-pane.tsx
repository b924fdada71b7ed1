import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import type { StackInfo } from "@/server/plugins/stacks/schemas";
import { useMay } from "../api/caller";
import { BackButton } from "../ui/back-button";
import { ProjectTag } from "../ui/project-tag";
import { Segmented } from "../ui/segmented";
import { useMediaQuery } from "../ui/use-media-query";
import { MergedLog } from "./log/merged-log";
import { FileNotice, GoneNotice, Warnings } from "./notices";
import { useOpenStack, useServiceSelection, useStackPlace } from "./selection";
import { ServiceGraph } from "./service-graph";
import { ServiceList } from "./service-list";
import { ServicePane } from "./service-pane";
import { StackActions } from "./stack-actions";
import { StackPorts } from "./stack-ports";
import { besideName, stackLook, stackSummary, Status } from "./status";

const LAYOUTS = { graph: "Graph", list: "List" };
/** A larger graph needs more panning than it is worth. */
const MOST_IN_A_DEFAULT_GRAPH = 30;

export function StackPane({ stack }: { stack: StackInfo }): ReactNode {
  const may = useMay();
  const open = useOpenStack();
  const [place, setPlace] = useStackPlace();
  const [selectedName] = useServiceSelection(stack.stack_id);
  const isWide = useMediaQuery("(min-width: 64rem)");
  const sizes = useDefaultLayout({ id: "stack", onlySaveAfterUserInteractions: true });

  const { services } = stack;
  const selected = services.find(({ name }) => name === selectedName);
  const suitsGraph =
    isWide &&
    services.length <= MOST_IN_A_DEFAULT_GRAPH &&
    services.some(({ depends_on }) => depends_on.length > 0);
  const layout = place.layout ?? (suitsGraph ? "graph" : "list");

  return (
    <section aria-label="Stack" className="@container flex h-full flex-col">
      <header className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1.5 border-b py-2 pr-2 pl-4 @max-xl:pl-3">
        <div className="flex h-7 min-w-0 flex-1 items-center gap-2.5">
          <BackButton onClick={() => open(null)} className="-mx-1.5" />
          <h2 className="truncate text-[15px] font-semibold">{stack.name}</h2>
          <ProjectTag of={besideName(stack)} className="max-w-fit flex-1" />
          <Status look={stackLook(stack)} />
        </div>
        <div className={clsx("flex", selected && "max-md:hidden")}>
          <Segmented
            label="Show the services as"
            value={layout}
            options={LAYOUTS}
            onChange={(next) => void setPlace({ id: stack.stack_id, layout: next })}
          />
        </div>
        {may("stack_up") && <StackActions stack={stack} />}
        <p className="flex w-full gap-3.5 text-xs leading-5 text-muted">
          <span className="max-w-full shrink-0 truncate">{stackSummary(stack)}</span>
          <span title={[stack.file, ...stack.overrides].join("\n")} className="truncate">
            {[stack.file, ...stack.overrides].join(" + ")}
          </span>
        </p>
        <StackPorts stack={stack} />
      </header>
      {stack.folder_gone ? <GoneNotice stack={stack} /> : <FileNotice stack={stack} />}
      <Warnings warnings={stack.warnings} file={stack.file} />

      <Group
        orientation="vertical"
        defaultLayout={sizes.defaultLayout}
        onLayoutChanged={sizes.onLayoutChanged}
        // A phone has no room for both, so there an open service takes the place of the list.
        className={clsx("min-h-0 flex-1", selected && "max-md:*:not-last:hidden! max-md:*:last:grow!")}
      >
        <Panel id="services" defaultSize="38%" minSize={72}>
          {layout === "graph" ? <ServiceGraph stack={stack} /> : <ServiceList stack={stack} />}
        </Panel>
        <Separator
          aria-label="Resize the output"
          className="h-px bg-line outline-offset-0 data-[separator=active]:bg-accent data-[separator=hover]:bg-accent"
        />
        <Panel id="output" minSize={160}>
          {selected ? (
            <ServicePane key={selected.name} stack={stack} service={selected} />
          ) : (
            <MergedLog stack={stack} />
          )}
        </Panel>
      </Group>
    </section>
  );
}
