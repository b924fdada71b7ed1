import { useQuery } from "@tanstack/react-query";
import { Gauge } from "lucide-react";
import type { ReactNode } from "react";
import type { IdeProfile } from "@/server/plugins/ides/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { FormError } from "../ui/field";
import { formatPercent } from "../ui/format";
import { PartHeading, type PluginName } from "./incidents";

const SECONDS = 5;

/** Which extension uses the CPU. Leaving the page cancels a profile that is being taken. */
export function Profile({ ideId, pluginName }: { ideId: string; pluginName: PluginName }): ReactNode {
  const { data, error, isFetching, refetch } = useQuery(
    useClient().tools.ide_profile.queryOptions(
      { ide_id: ideId, duration_ms: SECONDS * 1000 },
      { enabled: false, gcTime: 0, trpc: { abortOnUnmount: true } },
    ),
  );
  if (!useMay()("ide_profile")) return null;
  const note = data
    ? `Over ${Math.round(data.duration_ms / 1000)} seconds. 100% is one core.`
    : `A profile takes ${SECONDS} seconds, and counts each extension's child processes too.`;
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex items-center justify-between gap-3 *:first:mb-0">
        <PartHeading title="CPU by extension" note={note} />
        <Button icon={Gauge} aria-busy={isFetching} onClick={() => void refetch({ cancelRefetch: false })}>
          {isFetching ? "Profiling…" : "Profile"}
        </Button>
      </div>
      {error && !isFetching && <FormError>{error.message}</FormError>}
      {data && !error && <Shares profile={data} pluginName={pluginName} />}
    </div>
  );
}

function Shares({ profile, pluginName }: { profile: IdeProfile; pluginName: PluginName }): ReactNode {
  const shareOf = (ms: number): string => formatPercent((100 * ms) / profile.duration_ms);
  const rest = Object.entries({
    Idle: profile.idle_ms,
    "The editor's own work": profile.ide_ms,
    "Garbage collection": profile.gc_ms,
    "Not known": profile.unknown_ms,
    "Other child processes": profile.other_children_ms,
  }).filter(([, ms]) => ms > 0);
  return (
    <ul aria-label="CPU by extension" className="divide-y rounded-lg border tabular-nums">
      {profile.plugins.length === 0 && <li className="px-3 py-1.5">No extension was seen at work.</li>}
      {profile.plugins.map(({ plugin_id, percent, children_ms, functions }, place) => (
        <li key={plugin_id}>
          <details open={place === 0}>
            <summary className="cursor-pointer px-3 py-1.5 wrap-anywhere marker:text-muted hover:bg-panel">
              <span className="mr-3 ml-1 inline-block w-10 text-right font-medium">
                {formatPercent(percent)}
              </span>{" "}
              <span className="font-medium">{plugin_id}</span>
            </summary>
            <div className="flex flex-col gap-1 px-3 pb-3 @xl:pl-7">
              {children_ms > 0 && <Line share={shareOf(children_ms)}>Its child processes</Line>}
              {functions.map(({ name, location, time_ms }) => (
                <Line key={location} share={shareOf(time_ms)}>
                  <span className="font-mono text-xs">
                    {name} <span className="text-muted">{location}</span>
                  </span>
                </Line>
              ))}
              <Line share="">More about {pluginName(plugin_id)}</Line>
            </div>
          </details>
        </li>
      ))}
      <li className="flex flex-wrap gap-x-4 px-3 py-1.5 text-muted empty:hidden">
        {rest.map(([label, ms]) => (
          <span key={label}>
            {label}: {shareOf(ms)}
          </span>
        ))}
      </li>
    </ul>
  );
}

function Line({ share, children }: { share: string; children: ReactNode }): ReactNode {
  return (
    <p className="flex items-baseline gap-3">
      <span className="w-10 shrink-0 text-right text-muted">{share}</span>
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </p>
  );
}
