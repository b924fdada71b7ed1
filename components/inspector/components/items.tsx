import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronDown, ChevronLeft, ChevronRight, CornerDownLeft } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Item } from "@/server/plugins/inspector/schemas";
import { useClient } from "../../api/provider";
import { PlainButton } from "../../ui/button";
import { IconButton } from "../../ui/icon-button";
import { reporting } from "../use-pages";

const PAGE_SIZE = 50;
const INDENT_PX = 12;

/** The items of a tree, list, table, row of tabs or combo box. Any other component shows nothing here. */
export function Items(which: { page_id: string; component_id: string }): ReactNode {
  const { tools } = useClient();
  const [offset, setOffset] = useState(0);
  const { data, refetch } = useQuery({
    ...tools.ui_list_items.queryOptions({ ...which, offset, limit: PAGE_SIZE }, { staleTime: 0 }),
    placeholderData: keepPreviousData,
  });
  const options = { ...reporting, onSettled: () => void refetch() };
  const select = useMutation(tools.ui_select_item.mutationOptions(options)).mutate;
  const activate = useMutation(tools.ui_activate.mutationOptions(options)).mutate;
  if (!data || data.widget_type === "unsupported") return null;

  const { items, total, warnings } = data;
  const end = offset + PAGE_SIZE;
  return (
    <div className="px-3 pt-2.5">
      <div className="mb-1 flex items-center gap-1.5 text-xs">
        <h3 className="font-medium">Items</h3>
        <span className="grow text-muted tabular-nums">
          {items.length < total && items.length > 0 && `${offset + 1} to ${offset + items.length} of `}
          {total}
        </span>
        {(total > PAGE_SIZE || offset > 0) && (
          <>
            <IconButton
              icon={ChevronLeft}
              label="Earlier items"
              repeats
              disabled={offset === 0}
              onClick={() => setOffset(offset - PAGE_SIZE)}
            />
            <IconButton
              icon={ChevronRight}
              label="Later items"
              repeats
              disabled={end >= total}
              onClick={() => setOffset(end)}
            />
          </>
        )}
      </div>
      <ul aria-label="Items" className="max-h-48 overflow-y-auto rounded-md border text-xs empty:hidden">
        {items.map((item) => (
          <Row
            key={item.index}
            item={item}
            onSelect={() => select({ ...which, index: item.index })}
            onActivate={() => activate({ ...which, index: item.index })}
          />
        ))}
      </ul>
      {warnings.length > 0 && <p className="mt-1 text-xs text-muted">{warnings.join(" ")}</p>}
    </div>
  );
}

function Row({
  item,
  onSelect,
  onActivate,
}: {
  item: Item;
  onSelect: () => void;
  onActivate: () => void;
}): ReactNode {
  const { index, text, selected, enabled, depth, expanded, leaf, path } = item;
  const name = text || `Item ${index}`;
  const Chevron = expanded ? ChevronDown : ChevronRight;
  return (
    <li className={clsx("flex items-center", selected ? "bg-accent/10" : "hover:bg-panel")}>
      <PlainButton
        aria-pressed={selected}
        disabled={!enabled}
        onClick={onSelect}
        className="flex min-w-0 grow cursor-pointer items-center gap-1 self-stretch px-2 text-left -outline-offset-2 disabled:cursor-default disabled:text-muted"
      >
        {path.length > 0 && (
          <Chevron
            style={{ marginLeft: depth * INDENT_PX }}
            className={clsx("size-3 shrink-0 text-muted", leaf && "invisible")}
          />
        )}
        <bdi className={clsx("truncate", !text && "text-muted italic")}>{name}</bdi>
      </PlainButton>
      <IconButton
        icon={CornerDownLeft}
        label={`Double-click ${name}`}
        disabled={!enabled}
        onClick={onActivate}
        className="h-6!"
      />
    </li>
  );
}
