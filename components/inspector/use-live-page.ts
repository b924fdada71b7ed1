import { useEffect, useState } from "react";
import { type Client, errorCode, type ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import { refresh } from "../api/refresh";
import { reconnectDelay } from "../api/socket";

const MIN_FRAME_MS = 80;
/** A tree costs the page far more than a picture does. */
const MIN_REREAD_MS = 1000;

export interface LiveFrame extends Omit<ToolOutputs["screenshot_watch"], "content"> {
  /** A data URL. */
  picture: string;
}

export interface LivePage {
  frame?: LiveFrame;
  /** Beside a frame, it means that the frame is out of date. */
  error?: Error;
  retry: () => void;
}

/** Follows a page while the tab shows, and has whatever was read from it read again when it changes. */
export function useLivePage(pageId: string): LivePage {
  const client = useClient();
  const [state, setState] = useState<Omit<LivePage, "retry">>({});
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    const leaving = new AbortController();
    void follow(client, pageId, leaving.signal, setState);
    return () => leaving.abort();
  }, [client, pageId, attempt]);

  const retry = (): void => {
    setState({});
    setAttempt(attempt + 1);
  };
  return { ...state, retry };
}

async function follow(
  client: Client,
  page_id: string,
  signal: AbortSignal,
  report: (state: Omit<LivePage, "retry">) => void,
): Promise<void> {
  const reread = rereader(client, page_id, signal);
  let frame: LiveFrame | undefined;
  let failures = 0;
  while (!signal.aborted) {
    try {
      const input = { page_id, after: failures > 0 ? undefined : frame?.version, hold_dialogs: true };
      const { content, ...next } = await client.rpc.screenshot_watch.query(input, { signal });
      const [image] = content;
      // A page that a dialog has stopped cannot be read.
      if ((next.version !== frame?.version || failures > 0) && !next.dialog) reread();
      frame = {
        ...next,
        picture: image ? `data:${image.mimeType};base64,${image.data}` : (frame?.picture ?? ""),
      };
      failures = 0;
      report({ frame });
    } catch (error) {
      if (signal.aborted) return;
      const hasEnded = errorCode(error) === "not_found" || !frame;
      report({ frame: hasEnded ? undefined : frame, error: error as Error });
      if (hasEnded) return void refresh(client.cache, client.tools.ui_list_pages.pathFilter());
      failures += 1;
    }
    await new Promise((resolve) =>
      setTimeout(resolve, failures > 0 ? reconnectDelay(failures) : MIN_FRAME_MS),
    );
    if (document.hidden) {
      await new Promise((resolve) =>
        document.addEventListener("visibilitychange", resolve, { once: true, signal }),
      );
    }
  }
}

/** Reads at once after a quiet spell, and once more after the last change of a busy one. */
function rereader({ cache, tools }: Client, page_id: string, signal: AbortSignal): () => void {
  const filters = [
    tools.ui_list_pages.pathFilter(),
    tools.ui_get_tree.queryFilter({ page_id }),
    tools.ui_get_properties.queryFilter({ page_id }),
    tools.ui_list_items.queryFilter({ page_id }),
    tools.ui_find_by_name.queryFilter({ page_id }),
    tools.ui_find_by_xpath.queryFilter({ page_id }),
    tools.ui_get_console.queryFilter({ page_id }),
  ];
  let isStale = false;
  let isReading = false;
  const read = async (): Promise<void> => {
    isReading = true;
    while (isStale && !signal.aborted) {
      isStale = false;
      await Promise.all(filters.map((filter) => refresh(cache, filter)));
      await new Promise((resolve) => setTimeout(resolve, MIN_REREAD_MS));
    }
    isReading = false;
  };
  return () => {
    isStale = true;
    if (!isReading) void read();
  };
}
