import { deferred } from "../ui/deferred";
import { LoadingState } from "../ui/states";

const loading = <LoadingState label="Loading…" />;

export const HistoryPager = deferred(async () => (await import("./history-pager")).HistoryPager, loading);
export const RunLogs = deferred(async () => (await import("../logs/run-logs")).RunLogs, loading);
export const RunCharts = deferred(async () => (await import("../monitor/run-charts")).RunCharts, loading);

/** A failure shows when the tab is opened. */
export function preloadTabs(): void {
  void Promise.allSettled([HistoryPager, RunLogs, RunCharts].map((tab) => tab.preload()));
}
