import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { type ReactNode, useRef } from "react";
import type { StackInfo } from "@/server/plugins/stacks/schemas";
import { isUp } from "@/shared/service-states";
import { OpenLinks } from "../previews/open-link";
import { PlainButton } from "../ui/button";
import { useServiceSelection } from "./selection";
import { ServiceActions } from "./service-actions";
import { ServiceBadges, ServiceNote, Swatch } from "./service-facts";
import { serviceColour, serviceLook, Status } from "./status";

const ROW_HEIGHT = 44;

export function ServiceList({ stack: { stack_id, services } }: { stack: StackInfo }): ReactNode {
  const [selected, select] = useServiceSelection(stack_id);
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: services.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    paddingStart: 4,
    paddingEnd: 4,
  });

  return (
    <section ref={scroller} aria-label="Services" className="h-full overflow-y-auto">
      <ul className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const service = services[index];
          if (!service) return null;
          const isSelected = service.name === selected;
          return (
            <li
              key={service.name}
              style={{ top: start, height: size }}
              className={clsx(
                "absolute inset-x-1.5 flex items-center rounded-md pr-0.5",
                isSelected ? "bg-selected" : "hover:bg-hover",
              )}
            >
              <PlainButton
                aria-pressed={isSelected}
                onClick={() => select(isSelected ? null : service.name)}
                className="flex h-full min-w-0 flex-1 cursor-pointer flex-col justify-center rounded-md px-2.5 text-left"
              >
                <span className="flex w-full items-center gap-2">
                  <Swatch colour={serviceColour(index)} />
                  <span className="truncate font-medium @xl:min-w-32">{service.name}</span>
                  <Status look={serviceLook(service)} />
                  <ServiceBadges stackId={stack_id} service={service} />
                </span>
                <ServiceNote service={service} className="w-full truncate pl-4 leading-4" />
              </PlainButton>
              {service.process_id && isUp(service) && (
                <OpenLinks processId={service.process_id} name={service.name} />
              )}
              <ServiceActions compact stackId={stack_id} service={service} />
            </li>
          );
        })}
      </ul>
    </section>
  );
}
