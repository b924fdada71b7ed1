import { useEffect, useSyncExternalStore } from "react";
import { useCaller } from "../../api/caller";
import {
  changeDraft,
  type Draft,
  draftKey,
  EMPTY_DRAFT,
  forgetDrafts,
  readDraft,
  watchDrafts,
} from "../../api/drafts";
import { useClient } from "../../api/provider";

interface DraftHandle {
  draft: Draft;
  /** For use after a wait, when `draft` may be stale. */
  read: () => Draft;
  change: (change: (draft: Draft) => Partial<Draft>) => void;
}

/** The signed-in person's unsent message in a chat, which outlasts a reload. */
export function useDraft(chatId: string): DraftHandle {
  const userId = useCaller("front")?.user_id;
  const key = draftKey(userId ?? "", `${useClient().host ?? ""}.${chatId}`);
  const read = (): Draft => readDraft(key);
  const draft = useSyncExternalStore(watchDrafts, read, () => EMPTY_DRAFT);
  // The last person's session may have ended without a sign-out.
  useEffect(() => void (userId && forgetDrafts({ exceptOf: userId })), [userId]);
  return { draft, read, change: (change) => changeDraft(key, change) };
}
