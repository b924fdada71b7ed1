import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ToolInputs } from "../api/client";
import { useClient } from "../api/provider";
import { PalettePart } from "../shell/in-palette";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Field, FormError, Select } from "../ui/field";
import { LinkToSend } from "../ui/shown-once";
import { RelativeTime } from "../ui/time";
import { Expiry } from "./expiry";
import { RevokeDialog, type Share } from "./revoke-dialog";

const HOUR = 3600;
const DAY = 24 * HOUR;
const LIFETIMES = {
  "1 hour": HOUR,
  "1 day": DAY,
  "7 days": 7 * DAY,
  "30 days": 30 * DAY,
  "1 year": 365 * DAY,
};

export type ShareTarget = { processId: string; line?: number } | { viewId: string } | { previewId: string };

interface ShareDialogProps {
  title: string;
  target: ShareTarget;
  onClose: () => void;
}

interface Terms {
  grant: ToolInputs["share_create"];
  isOfTarget: (share: Share) => boolean | undefined;
  promise: string;
}

const watching = (what: string): string =>
  `Anyone with the link can watch ${what} live and read all the output, with no account. They cannot type, or see anything else.`;

function termsOf(target: ShareTarget): Terms {
  if ("previewId" in target)
    return {
      grant: { preview_id: target.previewId },
      isOfTarget: ({ preview_id }) => preview_id === target.previewId,
      promise:
        "Anyone with the link can use this app, with no account, and do whatever the app lets them. They see nothing else of Porthole.",
    };
  if ("viewId" in target)
    return {
      grant: { view_id: target.viewId },
      isOfTarget: ({ view_id }) => view_id === target.viewId,
      promise: watching("the runs that this view shows"),
    };
  return {
    grant: { process_ids: [target.processId], offset: target.line },
    isOfTarget: ({ process_ids }) => process_ids?.includes(target.processId),
    promise: watching("this run") + (target.line === undefined ? "" : " The link opens at the marked line."),
  };
}

export function ShareDialog({ title, target, onClose }: ShareDialogProps): ReactNode {
  const { tools, cache } = useClient();
  const [lifetime, setLifetime] = useState(DAY);
  const listing = useQuery(tools.share_list.queryOptions({}, { staleTime: 0 }));
  const onSettled = (): Promise<void> => cache.invalidateQueries(tools.share_list.pathFilter());
  const creating = useMutation(tools.share_create.mutationOptions({ onSettled }));
  const [doomed, setDoomed] = useState<Share>();

  const { grant, isOfTarget, promise } = termsOf(target);
  const links = (listing.data?.shares ?? []).filter(isOfTarget);
  const created = links.some(({ share_id }) => share_id === creating.data?.share_id)
    ? creating.data
    : undefined;
  const error = creating.error ?? listing.error;

  return (
    <Dialog title={title} onClose={onClose}>
      <div className="flex flex-col gap-3 px-4 pt-2 pb-4">
        <p className="text-muted">{promise}</p>
        <div className="flex items-end gap-2">
          <div className="w-40">
            <Field label="Expires after">
              {(control) => (
                <Select
                  {...control}
                  value={lifetime}
                  onChange={(event) => setLifetime(Number(event.target.value))}
                >
                  {Object.entries(LIFETIMES).map(([label, seconds]) => (
                    <option key={label} value={seconds}>
                      {label}
                    </option>
                  ))}
                </Select>
              )}
            </Field>
          </div>
          <Button
            variant="primary"
            disabled={creating.isPending}
            onClick={() => creating.mutate({ ...grant, expires_in_seconds: lifetime })}
          >
            Create link
          </Button>
        </div>
        {error && <FormError>{error.message}</FormError>}
        {created && <LinkToSend label="Share link" url={created.url} />}
        {links.length > 0 && (
          <ul aria-label="Live links" className="divide-y rounded-lg border">
            {links.map((link) => (
              <li key={link.share_id} className="flex items-center gap-2 py-1.5 pr-1.5 pl-3">
                <div className="min-w-0 grow">
                  <Expiry time={link.expires_time} />
                  <p className="truncate text-xs text-muted">
                    Made by {link.user}, <RelativeTime time={link.created_time} />
                  </p>
                </div>
                <PalettePart name={`Made by ${link.user}`}>
                  <Button variant="ghost" onClick={() => setDoomed(link)}>
                    Revoke
                  </Button>
                </PalettePart>
              </li>
            ))}
          </ul>
        )}
      </div>
      {doomed && <RevokeDialog share={doomed} onClose={() => setDoomed(undefined)} />}
    </Dialog>
  );
}
