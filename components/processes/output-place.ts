import { parseAsString, useQueryStates } from "nuqs";
import { useEffect, useRef } from "react";
import { LOG_PLACE, NO_LOG_PLACE } from "../logs/place";

/** What the output pane keeps in the address of a place in one run's history. It means nothing in another's. */
const POSITION = { history: parseAsString, line: parseAsString, bytes: parseAsString };

const NO_POSITION: Record<keyof typeof POSITION, null> = { history: null, line: null, bytes: null };

/** All that the output pane keeps in the address. */
export const OUTPUT_PLACE = { ...POSITION, tab: parseAsString, ...LOG_PLACE };

/** For a selection to set when it moves to another run, service or stack. */
export const NO_OUTPUT_PLACE: Record<keyof typeof OUTPUT_PLACE, null> = {
  ...NO_POSITION,
  tab: null,
  ...NO_LOG_PLACE,
};

/** For a pane that follows a name or a service by itself: drops the position when the next run takes over. */
export function useDropPositionOnNextRun(runId: string | undefined): void {
  const [, setPosition] = useQueryStates(POSITION);
  const shownId = useRef(runId);
  useEffect(() => {
    if (shownId.current && runId && shownId.current !== runId) void setPosition(NO_POSITION);
    shownId.current = runId;
  }, [runId, setPosition]);
}
