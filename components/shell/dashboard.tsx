"use client";

import { useQuery } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { CALLER } from "../api/events";
import { hasOwnKey } from "../api/keys";
import { ClientProvider, useClient } from "../api/provider";
import { OnChosenHost, WhileReachable } from "../hosts/chosen-host";
import { useIsHostOffline } from "../hosts/use-hosts";
import { OutsideLink } from "../sharing/link-notices";
import { SignIn } from "../signin/sign-in";
import { openAhead } from "../terminal/idle-streams";
import { Button } from "../ui/button";
import { LoadingState } from "../ui/states";
import { useHydrated } from "../ui/use-hydrated";
import { PaletteLayer } from "./in-palette";
import { isAt, ViewsContext } from "./navigation";
import { PAGES, preloadPage } from "./pages";
import { PaletteProvider } from "./palette-provider";
import { Rail } from "./rail";
import { ReconnectingNotice } from "./reconnecting-notice";
import { RecordingNotice } from "./recording-notice";
import { StatusBar } from "./status-bar";
import { Toasts } from "./toasts";
import { UrlStateProvider } from "./url-state";
import { useOwnHistory } from "./use-own-history";

const VIEWS = { paths: Object.keys(PAGES), preload: preloadPage };

/** The frame around every view, and all that a view may rely on. */
export function Dashboard({ children }: { children: ReactNode }): ReactNode {
  const hydrated = useHydrated();
  useOwnHistory();
  const [signedOut, setSignedOut] = useState(false);

  if (signedOut) return <SignIn notice="Your sign-in has ended." />;
  if (!hydrated) return <Loading />;

  return (
    <UrlStateProvider>
      <ClientProvider onSignedOut={() => setSignedOut(true)}>
        <OnChosenHost onSignedOut={() => setSignedOut(true)}>
          <OnceCallerIsKnown>
            <Frame>{children}</Frame>
          </OnceCallerIsKnown>
        </OnChosenHost>
      </ClientProvider>
    </UrlStateProvider>
  );
}

function Frame({ children }: { children: ReactNode }): ReactNode {
  return (
    <ViewsContext value={VIEWS}>
      <Tooltip.Provider delayDuration={400} disableHoverableContent>
        <PaletteProvider>
          <div className="flex h-dvh flex-col overflow-hidden">
            <div className="flex min-h-0 grow max-md:flex-col">
              <SkipLink />
              <Rail />
              <main className="min-h-0 min-w-0 flex-1">
                <PaletteLayer>
                  <WhileReachable>{children}</WhileReachable>
                </PaletteLayer>
              </main>
            </div>
            <StatusBar />
          </div>
          <HostNotice />
          <Toasts />
          <RecordingNotice />
        </PaletteProvider>
      </Tooltip.Provider>
    </ViewsContext>
  );
}

/** The first stop of Tab, which saves a stop for each view on the rail. */
function SkipLink(): ReactNode {
  const skip = (): void =>
    [...document.querySelectorAll<HTMLElement>("main :is(a, :enabled, [tabindex='0'])")]
      .find((control) => control.checkVisibility())
      ?.focus();
  return (
    <Button variant="primary" onClick={skip} className="fixed top-2 left-2 z-50 not-focus:sr-only">
      Skip to the view
    </Button>
  );
}

/** Views depend on the role, and would otherwise be drawn without their controls first. */
function OnceCallerIsKnown({ children }: { children: ReactNode }): ReactNode {
  const client = useClient();
  const { isFetched, data: caller } = useQuery(client.tools.whoami.queryOptions(CALLER));
  // A guest would only be refused. A browser opens its sockets one at a time, and this puts the run's first.
  useEffect(() => {
    if (!hasOwnKey()) return;
    const runId = isAt("/processes") && new URLSearchParams(location.search).get("id");
    if (runId) openAhead(client.urls, runId);
    preloadPage(client, location.href);
  }, [client]);
  if (caller?.kind === "share") return <OutsideLink />;
  return isFetched ? children : <Loading />;
}

/** The hub knows that a box has gone before the connections to it give up. */
function HostNotice(): ReactNode {
  return <ReconnectingNotice hostIsOffline={useIsHostOffline()} />;
}

function Loading(): ReactNode {
  return (
    <main className="h-dvh">
      <LoadingState label="Loading Porthole…" />
    </main>
  );
}
