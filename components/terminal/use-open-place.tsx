import { useMutation } from "@tanstack/react-query";
import { useCallback } from "react";
import { toast } from "sonner";
import { useMay } from "../api/caller";
import { errorCode } from "../api/client";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import type { Place } from "./places";

const TOAST = { id: "editor.open" };

export type OpenPlace = (place: Place) => void;

/** Opens a place that a run in `directory` has printed, in the live editor. Undefined for someone who may not. */
export function useOpenPlace(directory: string): OpenPlace | undefined {
  const { tools, cache } = useClient();
  const { mutate } = useMutation(
    tools.editor_open.mutationOptions({
      onSuccess: ({ path }) =>
        void toast.success(`Opened ${path.split("/").at(-1)} in the editor`, { ...TOAST, description: "" }),
      async onError(error, input) {
        const editors = input.ide_id ? [] : await liveEditors();
        if (!input.ide_id && editors.length === 0) {
          const description =
            "Attach to one on the overview, and a click on a place like this opens it there.";
          toast("No editor is attached", { ...TOAST, description });
        } else if (errorCode(error) === "conflict" && editors.length > 1) {
          const choices = editors.map(({ ide_id, name, pid }) => (
            <Button key={ide_id} onClick={() => mutate({ ...input, ide_id })}>
              {name} (pid {pid})
            </Button>
          ));
          const description = <div className="mt-1 flex flex-wrap gap-1.5">{choices}</div>;
          toast("Open it in which editor?", { ...TOAST, description, duration: 15_000 });
        } else toast.error(error.message, { ...TOAST, description: "" });
      },
    }),
  );

  async function liveEditors(): Promise<{ ide_id: string; name: string; pid: number }[]> {
    const { ides } = await cache.fetchQuery(tools.ide_list_running.queryOptions({}, { staleTime: 0 }));
    return ides.flatMap(
      ({ windows, kind, ide_id, name, pid }) =>
        windows ?? (ide_id && kind !== "jvm" ? { ide_id, name, pid } : []),
    );
  }

  const open = useCallback<OpenPlace>(
    ({ path, longerPaths, line, column }) => {
      const whole = (one: string): string => (/^~?\//.test(one) ? one : `${directory}/${one}`);
      mutate({ path: whole(path), prefer_paths: longerPaths.map(whole), line, column });
    },
    [mutate, directory],
  );
  return useMay()("editor_open") ? open : undefined;
}
