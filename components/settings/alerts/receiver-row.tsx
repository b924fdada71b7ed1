import { CircleCheck, CircleDashed, OctagonX, Pencil, Send, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { AlertType, DeliveryInfo, TestOutcome } from "@/server/plugins/alerts/schemas";
import { PalettePart } from "../../shell/in-palette";
import { Button } from "../../ui/button";
import { FormError } from "../../ui/field";
import { formatCount } from "../../ui/format";
import { IconButton } from "../../ui/icon-button";
import { RelativeTime } from "../../ui/time";

interface ReceiverRowProps {
  name: string;
  kind?: string;
  receiver: DeliveryInfo & { events?: AlertType[] };
  isTesting: boolean;
  onTest: () => void;
  onEdit?: () => void;
  onRemove: () => void;
}

/** For the mutation behind `onTest`. A failure to send shows in the row. */
export const TELL_OF_TEST = {
  onSuccess: ({ success }: TestOutcome) => success && toast.success("The test was sent."),
  onError: ({ message }: { message: string }) => toast.error(message),
};

/** A webhook or a device, and how sending to it is going. */
export function ReceiverRow({
  name,
  kind,
  receiver,
  isTesting,
  onTest,
  onEdit,
  onRemove,
}: ReceiverRowProps): ReactNode {
  const { events, waiting, problem } = receiver;
  return (
    <li aria-label={name} className="flex flex-col gap-1.5 px-3 pt-2 pb-3">
      <div className="flex flex-wrap items-center gap-0.5">
        <h3 className="mr-auto font-semibold wrap-anywhere">{name}</h3>
        <div className="flex items-center gap-0.5">
          <PalettePart name={name}>
            <Button icon={Send} disabled={isTesting} onClick={onTest} className="mr-1">
              Send test
            </Button>
          </PalettePart>
          {onEdit && <IconButton icon={Pencil} label={`Edit ${name}`} onClick={onEdit} />}
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={onRemove} />
        </div>
      </div>
      <p className="flex flex-wrap gap-x-3.5 text-xs leading-5 text-muted">
        <Status {...receiver} />
        {problem && waiting > 0 && <span>{formatCount(waiting, "alert")} waiting</span>}
        {kind && <span>{kind}</span>}
        {events && <span>{formatCount(events.length, "event")}</span>}
      </p>
      {problem && <FormError>{problem}</FormError>}
    </li>
  );
}

function Status({ problem, sent_time }: DeliveryInfo): ReactNode {
  const look = "flex items-center gap-1 font-medium [&>svg]:size-3.5";
  if (problem)
    return (
      <span className={`${look} text-danger`}>
        <OctagonX /> Failing
      </span>
    );
  if (sent_time === undefined)
    return (
      <span className={look}>
        <CircleDashed /> Nothing sent lately
      </span>
    );
  return (
    <span className={`${look} text-success`}>
      <CircleCheck />
      <span>
        Sent <RelativeTime time={sent_time} />
      </span>
    </span>
  );
}
