import type { DashboardEvent } from "@/server/router";
import { RECENT_EVENTS_MS } from "@/shared/recent-events";
import type { Client } from "./client";
import { applyIdeChange } from "./ide-cache";
import { applyHostMetrics, applyRunReading } from "./metrics-cache";
import { refresh } from "./refresh";
import { RunCache } from "./run-cache";
import type { RunChanges } from "./run-lists";
import { reconnectDelay } from "./socket";
import { applyStackChange, refreshServiceRuns } from "./stack-cache";
import { reloadIfUpgraded } from "./upgrades";

export type Connection = "connecting" | "connected" | "reconnecting";

/** The input of the one `whoami` that the dashboard keeps. */
export const CALLER = { include_tools: true };

/** Keeps the client's cache current, until the returned function is called. */
export function followEvents(client: Client, onConnection: (connection: Connection) => void): () => void {
  const runs = new RunCache(client);
  let failures = 0;
  let retry: number | undefined;
  let isFirstAttempt = true;
  /** For how long the page had been reading before the events began to flow, unless it has read everything again. */
  let headStartMs: number | undefined;

  const onLost = (): void => {
    isFirstAttempt = false;
    onConnection("reconnecting");
  };
  const subscribe = (): { unsubscribe: () => void } =>
    client.rpc.events.subscribe(
      { recent: true },
      {
        onStarted() {
          failures = 0;
          onConnection("connected");
          const waitedMs = performance.now() - client.createdAt;
          headStartMs = isFirstAttempt && waitedMs <= RECENT_EVENTS_MS ? waitedMs : undefined;
          if (headStartMs === undefined) void refetchEverything(client);
          if (!isFirstAttempt) void reloadIfUpgraded();
          isFirstAttempt = false;
        },
        onData(events) {
          // After a change of role, its own event would have the page ask for what it may no longer read.
          const unseen = events.filter(
            ({ age_ms }) => age_ms === undefined || (headStartMs !== undefined && age_ms <= headStartMs),
          );
          applyEvents(client, runs, unseen);
        },
        onConnectionStateChange({ error }) {
          if (error) onLost();
        },
        // The link resubscribes after a lost socket by itself, but not after an error from the server.
        onError() {
          onLost();
          retry = window.setTimeout(() => (subscription = subscribe()), reconnectDelay(failures++));
        },
      },
    );
  let subscription = subscribe();

  return () => {
    clearTimeout(retry);
    subscription.unsubscribe();
    runs.dispose();
  };
}

function applyEvents(client: Client, runs: RunCache, events: DashboardEvent[]): void {
  const { cache, tools } = client;
  const runChanges: RunChanges = new Map();
  for (const event of events) {
    switch (event.type) {
      case "process.changed":
      case "process.removed":
        runChanges.set(event.resource.id, event.data);
        break;
      case "host.metrics":
        applyHostMetrics(client, event.data);
        break;
      case "process.metrics":
        applyRunReading(client, event.resource.id, event.data);
        break;
      case "registry.changed":
        void refresh(cache, tools.tool_list.pathFilter());
        void refresh(cache, tools.plugin_list.pathFilter());
        break;
      case "view.changed":
        void refresh(cache, tools.view_list.pathFilter());
        void refresh(cache, tools.share_get.pathFilter());
        break;
      case "preview.changed":
        void refresh(cache, tools.preview_list.pathFilter());
        break;
      case "preview.requested":
        void refresh(cache, tools.preview_list_requests.queryFilter({ process_id: event.resource.id }));
        break;
      case "mount.changed":
        void refresh(cache, tools.mount_list.pathFilter());
        break;
      case "ide.changed":
        applyIdeChange(client, event.resource.id, event.data);
        break;
      case "editor.changed":
        for (const tool of [tools.editor_list_tabs, tools.code_get_problems])
          void refresh(cache, tool.queryFilter({ ide_id: event.resource.id }));
        break;
      case "stack.changed":
      case "stack.removed":
        applyStackChange(client, event.resource.id, event.data);
        break;
      case "token.changed":
        void refresh(cache, tools.token_list.pathFilter());
        break;
      case "user.changed":
        void refresh(cache, tools.whoami.queryFilter(CALLER));
        for (const tool of [tools.user_list, tools.account_get]) void refresh(cache, tool.pathFilter());
        // These list things with their owners' names.
        for (const tool of [tools.token_list, tools.share_list, tools.view_list, tools.agent_list_chats])
          void refresh(cache, tool.pathFilter());
        break;
      case "share.changed":
        void refresh(cache, tools.share_list.pathFilter());
        break;
      case "chat.changed":
        void refresh(cache, tools.agent_list_chats.pathFilter());
        break;
      case "engine.changed":
        void refresh(cache, tools.agent_list_engines.pathFilter());
        void refresh(cache, tools.agent_get_config.pathFilter());
        break;
      case "fleet.changed":
        void refresh(cache, tools.host_list.pathFilter());
        void refresh(cache, tools.host_list_approvals.pathFilter());
        break;
      case "fleet.approvals_changed":
        void refresh(cache, tools.host_list_approvals.pathFilter());
        break;
      case "alert.added":
        void refresh(cache, tools.alert_list.pathFilter());
        break;
      case "alert.receivers_changed":
        void refresh(cache, tools.alert_list_webhooks.pathFilter());
        void refresh(cache, tools.alert_list_devices.pathFilter());
        break;
      case "alert.watches_changed":
        void refresh(cache, tools.alert_list_watched_runs.pathFilter());
        break;
      case "fleet.measured":
        if (!document.hidden) void refresh(cache, tools.host_list.queryFilter({ include_reports: true }));
        break;
      case "exec.changed":
        void refresh(cache, tools.exec_get_settings.pathFilter());
        break;
      case "audit.added":
        void refresh(cache, tools.audit_list.pathFilter());
        break;
    }
  }
  if (events.some(({ type }) => type === "approval.changed"))
    void refresh(cache, tools.approval_list.pathFilter());
  if (runChanges.size > 0) runs.apply(runChanges);
  refreshServiceRuns(client, runChanges);
}

/** After more time without events than the server remembers, whatever has been read may have missed one. */
async function refetchEverything({ cache, tools }: Client): Promise<void> {
  // A change of role closes the socket. What the new role may not read must leave the page before it is asked for.
  await cache.invalidateQueries(tools.whoami.queryFilter(CALLER));
  // So does an edit of a shared view, which may take runs away from its link.
  await cache.invalidateQueries(tools.share_get.pathFilter());
  await new Promise((rendered) => setTimeout(rendered));
  cache.removeQueries({ type: "inactive" });
  await cache.cancelQueries();
  await cache.invalidateQueries();
}
