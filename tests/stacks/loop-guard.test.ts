import { expect, test } from "vitest";
import { LoopGuard } from "../../server/plugins/stacks/triggers/loop-guard";

const DEBOUNCE_MS = 300;

function newGuard() {
  let now = 0;
  const guard = new LoopGuard(DEBOUNCE_MS, () => now);
  const changeAfter = (ms: number, file = "a") => {
    now += ms;
    return guard.onChange(file);
  };
  /** A change, and the restart that it leads to. Returns how long that was held back. */
  const restartAfter = (ms: number, file = "a") => {
    const waitMs = changeAfter(ms, file)?.waitMs ?? 0;
    now += waitMs || DEBOUNCE_MS;
    guard.onRestart(waitMs ? [file] : []);
    return waitMs;
  };
  return { changeAfter, restartAfter };
}

const times = <Value>(count: number, make: (n: number) => Value) =>
  Array.from({ length: count }, (_, n) => make(n));

test.each([20, 25_000])("a file written %i ms after each start waits longer each time", (lagMs) => {
  const { restartAfter } = newGuard();
  expect(times(14, () => restartAfter(lagMs))).toEqual([...times(10, () => 0), 2000, 6000, 18_000, 54_000]);
});

test("saves at an uneven pace, or of different files, never wait", () => {
  const { restartAfter } = newGuard();
  expect(new Set(times(60, (n) => restartAfter([800, 2500, 5000, 1200, 9000][n % 5])))).toEqual(new Set([0]));
  expect(new Set(times(60, (n) => restartAfter(500, `file${n}`)))).toEqual(new Set([0]));
});

test("in a loop, a save of another file goes through, and so does a later one of the same file", () => {
  const { changeAfter, restartAfter } = newGuard();
  times(15, () => restartAfter(20));
  expect(changeAfter(20)).toMatchObject({ kind: "loop" });
  expect(changeAfter(1000, "b")).toBeUndefined();
  expect(changeAfter(1000)).toMatchObject({ kind: "loop" });
  expect(changeAfter(11_000)).toBeUndefined();
});

test("a file that is never quiet is set apart, so that it cannot hold up the saves of others", () => {
  const { changeAfter } = newGuard();
  expect(times(60, () => changeAfter(100)).at(-1)).toEqual({ kind: "busy", waitMs: DEBOUNCE_MS });
  expect(changeAfter(1000)).toBeUndefined();
});
