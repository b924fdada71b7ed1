import { useQuery } from "@tanstack/react-query";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useClient } from "../api/provider";
import { CodeBlock } from "../ui/code";
import { Facts } from "../ui/facts";
import { FormWarning } from "../ui/field";
import { Section } from "../ui/section";
import { Segmented } from "../ui/segmented";
import { ErrorState, LoadingState } from "../ui/states";
import { remoteRecipes, type Way, WAYS } from "./remote-recipes";

const WAY = parseAsStringLiteral(Object.keys(WAYS) as Way[]).withDefault("tunnel");

export function RemoteSection(): ReactNode {
  const { tools } = useClient();
  const { data: network, error, refetch } = useQuery(tools.server_get_network.queryOptions({}));
  const { data: host } = useQuery(tools.host_get_info.queryOptions({}));
  const [way, setWay] = useQueryState("way", WAY);

  if (!network && error)
    return <ErrorState title="The addresses could not be loaded" error={error} onRetry={refetch} />;
  if (!network) return <LoadingState label="Loading the addresses…" />;
  const { summary, steps } = remoteRecipes(network.local_url, host?.name ?? "devbox", network.home)[way];
  return (
    <div className="flex flex-col gap-10">
      <Section
        title="Remote access"
        description="How this server is reached. To change it, start it with other flags: processes keep running."
      >
        {network.warnings.map((warning) => (
          <FormWarning key={warning}>{warning}</FormWarning>
        ))}
        <div className="rounded-lg border p-3">
          <Facts
            facts={[
              ["Listens on", network.host],
              ["Public address", network.public_url ?? "None. Links use the address of whoever makes them."],
              ["On the box", network.local_url],
              ["TLS in Porthole", network.tls ? "On" : "Off"],
              ["Also answers to", network.allowed_hosts.join(", ") || undefined],
            ]}
          />
        </div>
      </Section>
      <Section
        title="Reach it from elsewhere"
        description="Porthole is a shell on the box, so use a way that is encrypted."
      >
        <div className="flex">
          <Segmented label="Way" value={way} options={WAYS} onChange={(next) => void setWay(next)} />
        </div>
        <p className="text-muted">{summary}</p>
        {steps.map(({ caption, text }) => (
          <CodeBlock key={caption} label="Set-up" caption={caption} text={text} />
        ))}
      </Section>
    </div>
  );
}
