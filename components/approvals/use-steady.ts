import { type RefObject, useEffect, useState } from "react";
import { flushSync } from "react-dom";

/** Longer than a double click, and than it takes to stop a click that was meant for what was there before. */
const SETTLE_MS = 700;
/** Nobody sees a page while it hangs, so a frame counts for no more than this. */
const LONGEST_FRAME_MS = 100;

/** Whether an element has stayed in one place, in a visible tab, for long enough that a click on it is meant. */
export function useSteady(element: RefObject<HTMLElement | null>): boolean {
  const [steady, setSteady] = useState(false);
  useEffect(() => {
    let last: { place: DOMRect; time: number } | undefined;
    let stillMs = 0;

    const startOver = (): void => {
      // The frame that shows it in a new place must already refuse clicks.
      if (stillMs >= SETTLE_MS) flushSync(() => setSteady(false));
      stillMs = 0;
    };
    // No observer reports that an element has moved, so each frame is looked at.
    const check = (time: number): void => {
      frame = requestAnimationFrame(check);
      const place = document.hidden ? undefined : element.current?.getBoundingClientRect();
      if (last && place?.x === last.place.x && place.y === last.place.y) {
        stillMs += Math.min(time - last.time, LONGEST_FRAME_MS);
      } else {
        startOver();
      }
      if (stillMs >= SETTLE_MS) setSteady(true);
      last = place && { place, time };
    };

    let frame = requestAnimationFrame(check);
    document.addEventListener("visibilitychange", startOver);
    return () => {
      cancelAnimationFrame(frame);
      document.removeEventListener("visibilitychange", startOver);
    };
  }, [element]);
  return steady;
}
