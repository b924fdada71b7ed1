"use client";

import { useMutation } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { isTunnel } from "@/shared/loopback";
import { errorCode } from "../api/client";
import { ClientProvider, useClient, useFrontClient } from "../api/provider";
import { SignIn } from "../signin/sign-in";
import { Button } from "../ui/button";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { useHydrated } from "../ui/use-hydrated";

/** Rounds count as in a row while each follows the last within `gapMs`, so that those of a slow link add up too. */
const ROUNDS = { most: 3, gapMs: 20_000 };

/** Leads a signed-in browser on to a preview: that of `?process=` and `port=`, or the one with `?name=`. */
export function Doorway(): ReactNode {
  const hydrated = useHydrated();
  const [signedOut, setSignedOut] = useState(false);
  if (signedOut) return <SignIn />;
  if (!hydrated) return <Opening />;

  const query = new URLSearchParams(location.search);
  const onSignedOut = (): void => {
    // A preview under .localhost cannot tell at which of these two names its visitor has signed in.
    if (location.hostname !== "localhost" || !query.has("name")) return setSignedOut(true);
    location.replace(Object.assign(new URL(location.href), { hostname: "127.0.0.1" }));
  };
  const host = query.get("host");
  return (
    <ClientProvider onSignedOut={onSignedOut}>
      {host ? (
        <ClientProvider host={host} onSignedOut={onSignedOut}>
          <Entering query={query} />
        </ClientProvider>
      ) : (
        <Entering query={query} />
      )}
    </ClientProvider>
  );
}

/** A preview sends a browser that has no cookie back here, so one that keeps none would go round for ever. */
function isGoingRound(name: string): boolean {
  const key = `porthole.entered.${name}`;
  const stored = JSON.parse(sessionStorage.getItem(key) ?? "[]") as number[];
  const times = Date.now() - (stored.at(-1) ?? 0) < ROUNDS.gapMs ? stored : [];
  const isTooMany = times.length >= ROUNDS.most;
  // Whoever allows cookies and tries again starts afresh.
  sessionStorage.setItem(key, JSON.stringify(isTooMany ? [] : [...times, Date.now()]));
  return isTooMany;
}

function Entering({ query }: { query: URLSearchParams }): ReactNode {
  const tunnel = isTunnel(location.origin) ? location.origin : undefined;
  const entering = useMutation(
    useFrontClient().tools.preview_enter.mutationOptions({
      onSuccess({ url }, { name }) {
        if (query.has("name") && isGoingRound(name))
          throw new Error("A preview needs a cookie, and this browser does not keep it.");
        location.replace(url);
      },
    }),
  );
  const enter = (name: string): void =>
    entering.mutate({ name, path: (query.get("path") ?? "/") + location.hash, tunnel });
  const opening = useMutation(
    useClient().tools.preview_open.mutationOptions({
      onSuccess({ name, warning }) {
        if (tunnel || !warning) enter(name);
      },
    }),
  );
  const start = (): void => {
    const [name, process_id] = [query.get("name"), query.get("process") ?? ""];
    if (name) enter(name);
    else opening.mutate({ process_id, port: Number(query.get("port")) || undefined });
  };
  const startOnce = useEffectEvent(start);
  useEffect(() => startOnce(), []);

  const error = opening.error ?? entering.error;
  if (error && errorCode(error) !== "unauthenticated") {
    const advice = error.message.includes(" role") ? " Or ask an operator for a share link." : "";
    return (
      <main className="h-dvh">
        <ErrorState
          title="The preview cannot be opened"
          error={{ message: error.message + advice }}
          onRetry={start}
        />
      </main>
    );
  }
  const { name, warning } = opening.data ?? {};
  if (!name || !warning || !entering.isIdle) return <Opening />;
  return (
    <main className="h-dvh">
      <EmptyState icon={TriangleAlert} title="The preview may be out of reach" description={warning}>
        <Button onClick={() => enter(name)}>Open it anyway</Button>
      </EmptyState>
    </main>
  );
}

function Opening(): ReactNode {
  return (
    <main className="h-dvh">
      <LoadingState label="Opening the preview…" />
    </main>
  );
}
