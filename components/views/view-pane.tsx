import { useMutation } from "@tanstack/react-query";
import {
  ArrowLeft,
  ArrowRight,
  Check,
  Copy,
  LayoutGrid,
  MoveHorizontal,
  Pencil,
  Plus,
  Settings2,
  Trash2,
  X,
} from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import type { ViewInfo } from "@/server/plugins/sharing/schemas";
import { useCaller, useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { ShareButton } from "../sharing/share-button";
import { type Command, useCommands } from "../shell/commands";
import { BackButton } from "../ui/back-button";
import { Button } from "../ui/button";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { IconButton } from "../ui/icon-button";
import { EmptyState } from "../ui/states";
import { AddTileDialog } from "./add-tile-dialog";
import { type ShownTile, TileGrid } from "./tile-grid";
import { useSaveView } from "./use-save-view";
import { ViewDialog } from "./view-dialog";

export function ViewPane({
  view,
  onSelect,
}: {
  view: ViewInfo;
  onSelect: (id: string | null) => void;
}): ReactNode {
  const { tools } = useClient();
  const caller = useCaller();
  const actions = useRef<HTMLDivElement>(null);
  const isOwn = caller?.user_id === view.owner.user_id;
  const mayShare = useMay()("share_create");
  // To change what the team sees is to share it anew.
  const mayEdit = isOwn && (mayShare || !view.shared);
  const mayRemove = isOwn || caller?.role === "admin";
  const [arranging, setArranging] = useState(false);
  const [dialog, setDialog] = useState<"add" | "settings" | "copy" | "remove">();
  const close = (): void => setDialog(undefined);
  const saving = useSaveView();
  const { view_id, name, tiles } = view;

  const save = (next: ShownTile[]): void => {
    if (!saving.isPending)
      saving.save({ ...view, tiles: next }, { onError: ({ message }) => toast.error(message) });
  };
  const removing = useMutation(tools.view_remove.mutationOptions({ onSuccess: () => onSelect(null) }));
  const controls = (index: number): ReactNode => {
    const tile = tiles[index];
    if (!tile) return null;
    const others = tiles.toSpliced(index, 1);
    const moveBy = (step: number): void => save(others.toSpliced(index + step, 0, tile));
    return (
      <div className="flex">
        <IconButton icon={ArrowLeft} label="Move earlier" disabled={index === 0} onClick={() => moveBy(-1)} />
        <IconButton
          icon={ArrowRight}
          label="Move later"
          disabled={index === others.length}
          onClick={() => moveBy(1)}
        />
        <IconButton
          icon={MoveHorizontal}
          label="Wide"
          aria-pressed={tile.wide}
          onClick={() => save(tiles.with(index, { ...tile, wide: !tile.wide }))}
        />
        <IconButton icon={X} label="Remove the tile" onClick={() => save(others)} />
      </div>
    );
  };
  const group = "This view";
  const editing: Command[] = [
    { id: "view.add", group, label: "Add a tile…", icon: Plus, run: () => setDialog("add") },
    { id: "view.arrange", group, label: "Arrange the tiles", icon: Pencil, run: () => setArranging(true) },
  ];
  const settings: Command = {
    id: "view.settings",
    group,
    label: "Name and visibility…",
    icon: Settings2,
    run: () => setDialog("settings"),
  };
  const remove: Command = {
    id: "view.remove",
    group,
    label: "Remove this view…",
    icon: Trash2,
    run: () => setDialog("remove"),
  };
  const copy: Command = {
    id: "view.copy",
    group,
    label: "Save a copy…",
    icon: Copy,
    run: () => setDialog("copy"),
  };
  const focus = (): void => actions.current?.querySelector("button")?.focus();
  useCommands([
    ...(mayEdit ? editing : [copy]),
    ...(isOwn ? [settings] : []),
    ...(mayRemove ? [remove] : []),
    { id: "view.focus", group: "Go to", label: "The open view", icon: LayoutGrid, run: focus },
  ]);

  return (
    <section aria-label="View" aria-busy={saving.isPending} className="flex h-full flex-col">
      <header className="flex shrink-0 flex-wrap items-center gap-1.5 border-b py-2 pr-2 pl-4 max-md:pl-1.5">
        <BackButton onClick={() => onSelect(null)} />
        <h2 className="min-w-0 grow basis-56 truncate text-[15px] font-semibold">{name}</h2>
        <div ref={actions} className="flex items-center gap-1.5">
          {mayEdit ? (
            <>
              <Button icon={Plus} onClick={() => setDialog("add")}>
                Add tile
              </Button>
              <Button
                icon={arranging ? Check : Pencil}
                disabled={tiles.length === 0 && !arranging}
                onClick={() => setArranging(!arranging)}
              >
                {arranging ? "Done" : "Arrange"}
              </Button>
            </>
          ) : (
            <Button icon={Copy} onClick={() => setDialog("copy")}>
              Save a copy
            </Button>
          )}
          {isOwn && (
            <>
              <IconButton
                icon={Settings2}
                label="Name and visibility"
                onClick={() => setDialog("settings")}
              />
              <ShareButton label="Share this view" target={{ viewId: view_id }} />
            </>
          )}
          {mayRemove && (
            <IconButton icon={Trash2} label="Remove this view" onClick={() => setDialog("remove")} />
          )}
        </div>
      </header>
      {isOwn && !mayEdit && (
        <p className="border-b px-4 py-1.5 text-xs text-muted">
          Changing a shared view takes the operator role. Make it private, or save a copy.
        </p>
      )}
      <div className="min-h-0 grow">
        {tiles.length > 0 ? (
          <TileGrid tiles={tiles} controls={arranging && mayEdit ? controls : undefined} />
        ) : (
          <EmptyState
            icon={LayoutGrid}
            title="This view has no tiles"
            description={
              mayEdit
                ? "Add a tile for a run, a name or a service."
                : `Only ${isOwn ? "an operator" : view.owner.name} can add them.`
            }
          />
        )}
      </div>
      {dialog === "add" && mayEdit && <AddTileDialog view={view} onClose={close} />}
      {dialog === "settings" && (
        <ViewDialog title="Name and visibility" draft={view} onSaved={onSelect} onClose={close} />
      )}
      {dialog === "copy" && (
        <ViewDialog
          title="Save a copy"
          draft={{ name, tiles, shared: false }}
          onSaved={onSelect}
          onClose={close}
        />
      )}
      {dialog === "remove" && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          action="Remove"
          mutation={removing}
          onConfirm={() => removing.mutate({ view_id })}
          onClose={close}
        >
          Its share links end. The runs that it shows are left as they are.
        </ConfirmDialog>
      )}
    </section>
  );
}
