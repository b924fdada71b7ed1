"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, LayoutGrid } from "lucide-react";
import { parseAsString, useQueryState, useQueryStates } from "nuqs";
import { Tooltip } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { errorCode } from "../api/client";
import { CALLER } from "../api/events";
import { ClientProvider, useClient } from "../api/provider";
import { OUTPUT_PLACE, useDropPositionOnNextRun } from "../processes/output-place";
import { RunPane } from "../processes/run-pane";
import { ReconnectingNotice } from "../shell/reconnecting-notice";
import { Toasts } from "../shell/toasts";
import { UrlStateProvider } from "../shell/url-state";
import { Button } from "../ui/button";
import { Logo } from "../ui/logo";
import { revealBidi } from "../ui/reveal";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { useHydrated } from "../ui/use-hydrated";
import { type ShownTile, subjectOf, TileGrid } from "../views/tile-grid";
import { Expiry } from "./expiry";
import { LinkEnded } from "./link-notices";

const PLACE = { id: parseAsString, ...OUTPUT_PLACE };

/** All that a share link's holder sees. */
export function SharedView(): ReactNode {
  if (!useHydrated()) return <Loading />;
  return (
    <UrlStateProvider>
      <AsLink />
    </UrlStateProvider>
  );
}

function AsLink(): ReactNode {
  // With no id, it is the last link that this browser opened.
  const [shareId] = useQueryState("share", parseAsString.withDefault(""));
  const [host] = useQueryState("host");
  const [endedId, setEndedId] = useState<string>();
  if (endedId === shareId) return <LinkEnded />;
  return (
    <ClientProvider
      key={shareId}
      shareId={shareId}
      host={host ?? undefined}
      onSignedOut={() => setEndedId(shareId)}
    >
      <Tooltip.Provider delayDuration={400} disableHoverableContent>
        <Shared />
        <ReconnectingNotice />
        <Toasts />
      </Tooltip.Provider>
    </ClientProvider>
  );
}

function Shared(): ReactNode {
  const { tools } = useClient();
  const caller = useQuery(tools.whoami.queryOptions(CALLER));
  const { data: share, error, refetch } = useQuery(tools.share_get.queryOptions({}));
  const [{ id, line }, setPlace] = useQueryStates(PLACE, { history: "push" });

  const tiles = share?.tiles ?? [];
  const isOneRun = tiles.length === 1 && tiles[0]?.kind === "terminal";
  const wantedId = id ?? (line === null ? undefined : tiles[0]?.current_process_id);
  const wantedTile = useTileOf(wantedId, tiles);
  const openId = (isOneRun ? tiles[0] : wantedTile)?.current_process_id;
  useDropPositionOnNextRun(openId);
  useEffect(() => {
    if (!openId || openId === id || isOneRun) return;
    // A run that was opened by its line stays open when the line is left.
    void setPlace({ id: openId }, { history: "replace" });
  }, [openId, id, isOneRun, setPlace]);

  if (errorCode(error) === "not_found") return <LinkEnded />;
  if (!share && error) {
    return (
      <main className="h-dvh">
        <ErrorState title="The link could not be opened" error={error} onRetry={refetch} />
      </main>
    );
  }
  if (!share || !caller.isFetched) return <Loading />;

  return (
    <div className="flex h-dvh flex-col overflow-hidden">
      <header className="flex shrink-0 flex-wrap items-center gap-x-2.5 border-b bg-frame px-3 py-1.5">
        <Logo className="size-5 shrink-0 text-accent" />
        <h1 className="min-w-0 flex-1 truncate leading-7 font-semibold">{revealBidi(share.label)}</h1>
        {openId && !isOneRun && (
          <Button variant="ghost" icon={ArrowLeft} onClick={() => void setPlace(null)}>
            All tiles
          </Button>
        )}
        <p className="text-xs text-muted max-sm:w-full">
          Shared with you, read-only · <Expiry time={share.expires_time} />
        </p>
      </header>
      <main className="min-h-0 grow">
        {openId && <RunPane key={openId} processId={openId} />}
        {!openId && tiles.length > 0 && <TileGrid tiles={tiles} />}
        {tiles.length === 0 && (
          <EmptyState
            icon={LayoutGrid}
            title="This view is empty"
            description="Tiles appear here as its owner adds them."
          />
        )}
      </main>
    </div>
  );
}

/** The tile that shows a run, or that did until a restart moved it on. */
function useTileOf(processId: string | undefined, tiles: ShownTile[]): ShownTile | undefined {
  const [last, setLast] = useState<{ processId: string; subject: string }>();
  if (!processId) return undefined;
  const showing = tiles.find((tile) => tile.current_process_id === processId);
  if (showing && last?.processId !== processId) setLast({ processId, subject: subjectOf(showing) });
  return showing ?? tiles.find((tile) => last?.processId === processId && subjectOf(tile) === last.subject);
}

function Loading(): ReactNode {
  return (
    <main className="h-dvh">
      <LoadingState label="Opening the link…" />
    </main>
  );
}
