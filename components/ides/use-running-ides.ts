import { useMutation, useQuery } from "@tanstack/react-query";
import { AppWindow, Coffee, type LucideIcon } from "lucide-react";
import { toast } from "sonner";
import type { RunningIdeInfo } from "@/server/plugins/ides/schemas";
import type { Client, ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import { copyText } from "../ui/clipboard";

/** Programs start and end with no event to say so. */
const LOOK_AGAIN_MS = 5000;
const TOAST = { id: "ide.attach" };

export function useRunningIdes(refetchInterval = LOOK_AGAIN_MS) {
  const options = { staleTime: 0, refetchInterval };
  return useQuery(useClient().tools.ide_list_running.queryOptions({}, options));
}

export function iconOf({ kind }: RunningIdeInfo): LucideIcon {
  return kind === "jvm" ? Coffee : AppWindow;
}

export function detailOf({ version, pid, attached, windows }: RunningIdeInfo): string {
  const state = windows?.length === 0 ? "attached, no window" : "attached";
  return [version, `pid ${pid}`, attached && state].filter(Boolean).join(" · ");
}

/** Where the Explorer opens it. A plain JVM has no plugins to browse. */
export function firstViewOf({ kind }: RunningIdeInfo): "health" | "browse" {
  return kind === "jvm" ? "health" : "browse";
}

function refreshLists({ cache, tools }: Client): Promise<unknown> {
  const lists = [tools.ide_list_running, tools.arch_list_ides, tools.ui_list_pages];
  return Promise.all(lists.map((list) => cache.invalidateQueries(list.pathFilter())));
}

export function attachOptions(client: Client) {
  return client.tools.ide_attach.mutationOptions({
    async onSuccess({ name, warnings }) {
      await refreshLists(client);
      toast.success(`Attached to ${name}`, { ...TOAST, description: warnings.join(" ") });
    },
  });
}

/** Attaches without asking. `onAttached` is not called if the user has moved on meanwhile. */
export function useAttachIde(
  onAttached: (attached: ToolOutputs["ide_attach"], ide: RunningIdeInfo) => void,
): (ide: RunningIdeInfo) => void {
  const client = useClient();
  const { mutate } = useMutation({
    ...attachOptions(client),
    onError({ message }) {
      toast.dismiss(TOAST.id);
      const option = /-javaagent:.*/.exec(message)?.[0];
      const action = option && { label: "Copy", onClick: () => void copyText(option, "Option") };
      toast.error(message, { action, duration: Infinity, closeButton: true, className: "wrap-anywhere" });
    },
  });
  return (ide) => {
    toast.loading(`Attaching to ${ide.name}…`, { ...TOAST, description: "" });
    mutate({ pid: ide.pid }, { onSuccess: (attached) => onAttached(attached, ide) });
  };
}

export function useDetachIde(onDetached: () => void) {
  const client = useClient();
  return useMutation(
    client.tools.ide_detach.mutationOptions({
      onSuccess({ warnings }) {
        onDetached();
        toast.success("Detached. It keeps running.", { ...TOAST, description: warnings.join(" ") });
      },
      onError: ({ message }) => void toast.error(message),
      onSettled: () => refreshLists(client),
    }),
  );
}
