import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { StackInfo } from "@/server/plugins/stacks/schemas";
import { isUp } from "@/shared/service-states";
import { OpenLinks } from "../previews/open-link";
import { PlainButton } from "../ui/button";
import { Graph } from "../ui/graph/graph";
import { useServiceSelection } from "./selection";
import { ServiceActions } from "./service-actions";
import { ServiceBadges, ServiceNote, Swatch } from "./service-facts";
import { serviceColour, serviceLook, Status } from "./status";

const NODE = { width: 248, height: 92 };

/** Arrows run in the order of starting. One is dashed while its dependent waits. */
export function ServiceGraph({ stack: { stack_id, services } }: { stack: StackInfo }): ReactNode {
  const [selected, select] = useServiceSelection(stack_id);

  const nodes = services.map((service, place) => {
    const { name, state, crash_loop, process_id } = service;
    const hasLinks = process_id && isUp(service);
    const content = (
      <div className="relative h-full">
        <PlainButton
          aria-pressed={name === selected}
          onClick={() => select(name === selected ? null : name)}
          className={clsx(
            "flex size-full cursor-pointer flex-col gap-0.5 rounded-lg border bg-raised px-2.5 py-2 text-left shadow-xs hover:bg-hover aria-pressed:border-accent aria-pressed:bg-selected aria-pressed:ring-1 aria-pressed:ring-accent",
            crash_loop || state === "failed" ? "border-danger" : "border-line-strong",
          )}
        >
          <span className="flex w-full items-center gap-1.5 pr-14">
            <Swatch colour={serviceColour(place)} />
            <span title={name} className="truncate font-medium">
              {name}
            </span>
          </span>
          <span className="flex w-full items-center gap-2 overflow-hidden">
            <Status look={serviceLook(service)} />
            <ServiceBadges stackId={stack_id} service={service} />
          </span>
          <ServiceNote
            service={service}
            className={clsx(
              "leading-4 wrap-anywhere",
              hasLinks && !service.reason ? "line-clamp-1" : "line-clamp-2",
            )}
          />
        </PlainButton>
        <div className="absolute top-1 right-1">
          <ServiceActions compact stackId={stack_id} service={service} />
        </div>
        {hasLinks && (
          <div className="absolute right-1 bottom-0.5 flex">
            <OpenLinks processId={process_id} name={name} />
          </div>
        )}
      </div>
    );
    return { id: name, ...NODE, content };
  });
  const edges = services.flatMap(({ name, state, depends_on }) =>
    depends_on.map((dependency) => ({ from: dependency.name, to: name, dashed: state === "waiting" })),
  );
  return <Graph label="Services" nodes={nodes} edges={edges} centreId={selected ?? undefined} />;
}
