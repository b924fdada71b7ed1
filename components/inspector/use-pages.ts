import { useMutation, useQuery } from "@tanstack/react-query";
import { AppWindow, Cable, Globe, LayoutDashboard, type LucideIcon, SquareTerminal } from "lucide-react";
import { toast } from "sonner";
import type { PageInfo } from "@/server/plugins/inspector/schemas";
import { useClient } from "../api/provider";

export const PAGE_ICONS: Record<PageInfo["kind"], LucideIcon> = {
  dashboard: LayoutDashboard,
  url: Globe,
  process: SquareTerminal,
  cdp: Cable,
  popup: AppWindow,
};

export function titleOf({ kind, title, url }: PageInfo): string {
  return kind === "dashboard" ? "This dashboard" : title || url;
}

/** An attached JVM belongs to the box, so leaving it is more than closing one's own page. */
export function closeLabelOf({ ide_id, kind }: PageInfo, name: string): string {
  if (ide_id) return `Detach ${name} for everyone, and leave it running`;
  return kind === "cdp" ? `Detach ${name}, and leave the browser running` : `Close ${name}`;
}

/** What only some kinds of page have. */
export function has(page: PageInfo, capability: "navigate" | "console" | "color_scheme"): boolean {
  return page.capabilities.includes(capability);
}

/** For a mutation that acts in a page. */
export const reporting = {
  onSuccess({ warnings }: { warnings: string[] }) {
    for (const warning of warnings) toast.warning(warning);
  },
  onError: showError,
};

export function showError({ message }: { message: string }): void {
  toast.error(message, { id: "inspector" });
}

/** No event tells of pages, since they are one caller's alone. */
export function usePages() {
  return useQuery(useClient().tools.ui_list_pages.queryOptions({}, { staleTime: 0 }));
}

export function useAttach() {
  const { tools, cache } = useClient();
  return useMutation(
    tools.ui_attach.mutationOptions({
      onSuccess({ warnings }) {
        for (const warning of warnings) toast.warning(warning);
        void cache.invalidateQueries(tools.ui_list_pages.pathFilter());
      },
    }),
  );
}

export function useDetach(): (pageId: string) => void {
  const { tools, cache } = useClient();
  const { mutate } = useMutation(
    tools.ui_detach.mutationOptions({
      onError: showError,
      onSettled: () => cache.invalidateQueries(tools.ui_list_pages.pathFilter()),
    }),
  );
  return (page_id) => mutate({ page_id });
}
