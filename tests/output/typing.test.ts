import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { giveWayMs, noteKey } from "../../server/output/typing";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a flood gives way to keys in another terminal for a third of the time at most, and never to its own", () => {
  const [typed, flooding] = [{}, {}];
  const waits = Array.from({ length: 18 }, () => {
    noteKey(typed);
    const both = { own: giveWayMs(typed), other: giveWayMs(flooding) };
    vi.advanceTimersByTime(1);
    return both;
  });
  expect(waits.map(({ own }) => own).join("")).toBe("0".repeat(18));
  expect(waits.map(({ other }) => other).join("")).toBe("321000000321000000");
});
