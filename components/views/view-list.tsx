import { LayoutGrid, Lock, Users } from "lucide-react";
import { type ReactNode, useMemo, useRef } from "react";
import type { ViewInfo } from "@/server/plugins/sharing/schemas";
import { runCommand } from "../shell/commands";
import { useListFocus } from "../shell/use-list-focus";
import { formatCount } from "../ui/format";
import { GroupedList } from "../ui/grouped-list";
import { EmptyList } from "../ui/list-detail";

interface ViewListProps {
  views: ViewInfo[];
  selectedId: string | null;
  onSelect: (viewId: string, history: "push" | "replace") => void;
}

export function ViewList({ views, selectedId, onSelect }: ViewListProps): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => views.map((view) => ({ key: view.view_id, item: view })), [views]);
  useListFocus(list, "The list of views");

  if (rows.length === 0)
    return (
      <EmptyList
        icon={LayoutGrid}
        title="No views yet"
        description="Make one to watch several runs side by side."
      />
    );
  return (
    <GroupedList
      ref={list}
      label="Saved views"
      rows={rows}
      rowHeight={50}
      selectedKey={selectedId}
      onSelect={onSelect}
      onEnter={() => runCommand("view.focus")}
    >
      {({ name, shared, owner, tiles }) => (
        <div className="grid h-full grid-cols-[auto_minmax(0,1fr)] content-center items-center gap-x-2 px-2 [&>svg]:size-3.5 [&>svg]:text-muted">
          {shared ? <Users /> : <Lock />}
          <span className="truncate font-medium">{name}</span>
          <span className="col-start-2 truncate text-xs text-muted">
            {formatCount(tiles.length, "tile")} · {shared ? `Shared by ${owner.name}` : "Private"}
          </span>
        </div>
      )}
    </GroupedList>
  );
}
