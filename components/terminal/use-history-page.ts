import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import type { ByteRange, HistoryPosition } from "./history-position";

export type HistoryPage = ToolOutputs["read_process_history"];
export type PageSource = HistoryPosition | { direction: "around"; offset: number; bytes: ByteRange | null };

const BYTES_BEFORE_LINE = 8192;
/** A search draws no more than this together. */
const MAX_RANGE_BYTES = 1024 * 1024;

export function useHistoryPage(process_id: string, source: PageSource): UseQueryResult<HistoryPage> {
  const { tools, rpc } = useClient();
  return useQuery({
    queryKey: [...tools.read_process_history.pathKey(), process_id, source],
    async queryFn({ signal }) {
      const read = (
        position: HistoryPosition,
        max_bytes?: number,
        end_offset?: number,
      ): Promise<HistoryPage> =>
        rpc.read_process_history.query(
          { process_id, ...position, max_bytes, end_offset, include_line_offsets: true },
          { signal },
        );
      if (source.direction !== "around") return read(source);
      const { from, to } = source.bytes ?? { from: source.offset, to: source.offset };
      const [before, range] = await Promise.all([
        read({ direction: "backward", offset: from }, BYTES_BEFORE_LINE),
        from < to ? read({ direction: "forward", offset: from }, MAX_RANGE_BYTES, to) : undefined,
      ]);
      // A range that the other stream has filled may not fit in a page.
      const after = await read({ direction: "forward", offset: Math.min(to, range?.to ?? to) });
      return {
        ...after,
        from: before.from,
        blocks: [...before.blocks, ...(range?.blocks ?? []), ...after.blocks],
      };
    },
    // No event says that a log has grown, so a page is read anew at each visit.
    gcTime: 0,
    placeholderData: keepPreviousData,
  });
}
