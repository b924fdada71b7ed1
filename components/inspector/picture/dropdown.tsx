import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Check } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useEffect } from "react";
import type { Bounds } from "@/server/plugins/inspector/schemas";
import { useClient } from "../../api/provider";
import { MENU } from "../../ui/menu-class";
import { showError } from "../use-pages";
import { placeIn } from "./overlay";

const PAGE_SIZE = 1000;

interface DropdownProps {
  pageId: string;
  componentId: string;
  viewport: Bounds;
  /** Without an index, it was closed with no choice. */
  onClose: (index?: number) => void;
  onClosed: () => void;
}

/** Stands in for the list of an open select, which the browser leaves out of the picture. */
export function Dropdown({ pageId, componentId, viewport, onClose, onClosed }: DropdownProps): ReactNode {
  const { tools, rpc } = useClient();
  const which = { page_id: pageId, component_id: componentId };
  const bounds = useQuery(tools.ui_get_properties.queryOptions(which, { staleTime: 0 })).data?.bounds;
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["dropdown", which],
    queryFn: ({ pageParam: offset, signal }) =>
      rpc.ui_list_items.query({ ...which, offset, limit: PAGE_SIZE }, { signal }),
    initialPageParam: 0,
    getNextPageParam: ({ total }, _pages, offset) =>
      offset + PAGE_SIZE < total ? offset + PAGE_SIZE : undefined,
    gcTime: 0,
  });
  useEffect(() => {
    if (error) showError(error);
  }, [error]);
  if (!data || !bounds) return null;

  const items = data.pages.flatMap((page) => page.items);
  return (
    <DropdownMenu.Root open modal={false} onOpenChange={() => onClose()}>
      <DropdownMenu.Trigger asChild>
        <span aria-hidden style={placeIn(viewport, bounds)} className="absolute" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          aria-label="Options"
          aria-labelledby={undefined}
          align="start"
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            onClosed();
          }}
          className={MENU.content}
        >
          <DropdownMenu.RadioGroup value={String(items.find(({ selected }) => selected)?.index)}>
            {items.map(({ index, text, selected, enabled }) => (
              <DropdownMenu.RadioItem
                key={index}
                value={String(index)}
                disabled={!enabled}
                onSelect={(event) => {
                  event.preventDefault();
                  onClose(selected ? undefined : index);
                }}
                className={clsx(MENU.item, "data-disabled:cursor-default data-disabled:text-muted")}
              >
                <Check className={clsx(!selected && "invisible")} />
                <bdi className="truncate">{text}</bdi>
              </DropdownMenu.RadioItem>
            ))}
          </DropdownMenu.RadioGroup>
          {hasNextPage && (
            <DropdownMenu.Item
              onSelect={(event) => {
                event.preventDefault();
                void fetchNextPage();
              }}
              className={MENU.item}
            >
              Show more
            </DropdownMenu.Item>
          )}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
