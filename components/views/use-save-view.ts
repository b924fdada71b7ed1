import { useMutation } from "@tanstack/react-query";
import { useClient } from "../api/provider";
import { refresh } from "../api/refresh";
import type { ShownTile } from "./tile-grid";

export interface ViewDraft {
  view_id?: string;
  name: string;
  shared: boolean;
  tiles: ShownTile[];
}

/** It is pending until the list has the change, so that the next edit builds on this one. */
export function useSaveView() {
  const { tools, cache } = useClient();
  const { mutate, isPending, error } = useMutation(
    tools.view_save.mutationOptions({ onSuccess: () => refresh(cache, tools.view_list.pathFilter()) }),
  );
  const save = ({ view_id, name, shared, tiles }: ViewDraft, options: Parameters<typeof mutate>[1]): void => {
    const stored = tiles.map(({ current_process_id: _current, ...tile }) => tile);
    mutate({ view_id, name, shared, tiles: stored }, options);
  };
  return { save, isPending, error };
}
