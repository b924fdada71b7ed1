import { useQuery } from "@tanstack/react-query";
import { Globe, LayoutGrid, Link2, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { AtHost, useClient } from "../api/provider";
import { createUrls } from "../api/urls";
import { RevokeDialog, type Share } from "../sharing/revoke-dialog";
import { Link } from "../shell/navigation";
import { Button } from "../ui/button";
import { FormWarning } from "../ui/field";
import { revealBidi } from "../ui/reveal";
import { Section } from "../ui/section";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { RelativeTime, TimeLeft } from "../ui/time";
import { useBoxShares } from "./use-box-shares";

/** `host` is absent for a link of the server that is chosen. */
type HostedShare = Share & { host?: string };

export function SharesSection(): ReactNode {
  const { tools, host: chosenHost } = useClient();
  const { data, error, refetch } = useQuery(tools.share_list.queryOptions({}));
  const onBoxes = useBoxShares();
  const [doomed, setDoomed] = useState<HostedShare>();

  if (!data && error)
    return <ErrorState title="The links could not be listed" error={error} onRetry={refetch} />;
  if (!data) return <LoadingState label="Loading share links…" />;
  const { shares: boxShares = [], unreachable = [] } = (chosenHost ? undefined : onBoxes.data) ?? {};
  const shares: HostedShare[] = [...data.shares, ...boxShares].toSorted(
    (a, b) => b.created_time - a.created_time,
  );
  if (shares.length === 0 && onBoxes.isLoading) return <LoadingState label="Asking the boxes…" />;

  const closeDialog = (): void => {
    if (doomed?.host) void onBoxes.refetch();
    setDoomed(undefined);
  };
  return (
    <Section
      title="Share links"
      description="Anyone who has one can watch its runs or use its app, with no account. A link is shown only when it is made."
    >
      {onBoxes.error && <FormWarning>{`The boxes' links are missing. ${onBoxes.error.message}`}</FormWarning>}
      {unreachable.length > 0 && (
        <FormWarning>{`No answer from ${unreachable.map(({ host }) => host).join(", ")}, so links made there are not listed.`}</FormWarning>
      )}
      {shares.length === 0 ? (
        <div className="rounded-lg border">
          <EmptyState
            icon={Link2}
            title="No live links"
            description="Share a run, a view or a preview, and its link is listed here until it expires."
          />
        </div>
      ) : (
        <ul aria-label="Share links" className="divide-y rounded-lg border">
          {shares.map((share) => (
            <ShareRow
              key={`${share.host} ${share.share_id}`}
              share={share}
              onRevoke={() => setDoomed(share)}
            />
          ))}
        </ul>
      )}
      {doomed && (
        <AtHost host={doomed.host ?? chosenHost}>
          <RevokeDialog share={doomed} onClose={closeDialog} />
        </AtHost>
      )}
    </Section>
  );
}

function ShareRow({ share, onRevoke }: { share: HostedShare; onRevoke: () => void }): ReactNode {
  const { host: chosenHost } = useClient();
  const urls = createUrls({ host: share.host ?? chosenHost });
  const { host, user, view_id, preview_id, process_ids = [], created_time, expires_time } = share;
  const label = revealBidi(share.label);
  const Icon = preview_id ? Globe : view_id ? LayoutGrid : SquareTerminal;
  return (
    <li className="flex items-center gap-2.5 py-2 pr-1.5 pl-3">
      <Icon className="size-4 shrink-0 text-muted" />
      <div className="min-w-0 grow">
        <p title={label} className="truncate font-medium">
          {label}
        </p>
        <p className="flex flex-wrap gap-x-3 text-xs leading-5 wrap-anywhere text-muted">
          {host && <span>On {host}</span>}
          <span>
            Made by {user}, <RelativeTime time={created_time} />
          </span>
          <span>
            Expires in <TimeLeft start={created_time} end={expires_time} />
          </span>
          {view_id && <span>A view</span>}
          {preview_id && <span>A preview</span>}
          {process_ids.map((id, index) => (
            <Link
              key={id}
              label={`Open the run of ${label}`}
              href={urls.runPath(id)}
              className="text-accent underline underline-offset-2"
            >
              {process_ids.length === 1 ? "Open the run" : `Run ${index + 1}`}
            </Link>
          ))}
        </p>
      </div>
      <Button variant="ghost" aria-label={`Revoke ${label}`} onClick={onRevoke}>
        Revoke
      </Button>
    </li>
  );
}
