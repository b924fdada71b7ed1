import { skipToken, useQuery } from "@tanstack/react-query";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { useClient } from "../api/provider";

const LOOK_INTERVAL_MS = 2000;

/**
 * Keeps a running IDE current while its tab is visible. The IDE tells of no change by itself, but any query makes
 * the server look, and what it finds arrives as an event.
 */
export function useFollow(ide: IdeInfo | undefined): void {
  const { tools } = useClient();
  const input = ide?.pid ? { ide_id: ide.ide_id, limit: 0 } : skipToken;
  useQuery(
    tools.arch_list_plugins.queryOptions(input, {
      refetchInterval: LOOK_INTERVAL_MS,
      notifyOnChangeProps: [],
    }),
  );
}
