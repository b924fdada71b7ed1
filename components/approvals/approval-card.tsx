import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Bot, Server, Timer, UserRound } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { toast } from "sonner";
import type { ApprovalInfo, ApprovalOption } from "@/server/plugins/approvals/schemas";
import { type Client, errorCode } from "../api/client";
import { useClient } from "../api/provider";
import { NotInPalette } from "../shell/in-palette";
import { Link } from "../shell/navigation";
import { Button } from "../ui/button";
import type { ButtonVariant } from "../ui/button-class";
import { FormError } from "../ui/field";
import { RelativeTime, TimeLeft } from "../ui/time";
import { RequestContent } from "./request-content";
import { reveal } from "../ui/reveal";
import { useSteady } from "./use-steady";

/** In the order of the buttons. Tab reaches a refusal first. */
const OPTION_LOOKS: Record<ApprovalOption["kind"], ButtonVariant> = {
  reject_once: "danger",
  reject_always: "danger",
  allow_always: "secondary",
  allow_once: "primary",
};

/** Where each type of thing that a request may be about is shown. */
const SUBJECTS: Record<string, { label: string; path: (urls: Client["urls"], id: string) => string }> = {
  process: { label: "Open the run", path: (urls, id) => urls.runPath(id) },
  stack: { label: "Open the stack", path: (urls, id) => urls.stackPath({ id }) },
  chat: { label: "Open the chat", path: (urls, id) => urls.chatPath(id) },
};

interface ApprovalCardProps {
  approval: ApprovalInfo;
  /** For its frame. Under a limit on its height, the content scrolls and the buttons stay. */
  className?: string;
  /** It is shown within what it is about, and needs no link there. */
  isInPlace?: boolean;
  /** Called as an answer is sent. The card goes away soon after, with any focus that it has. */
  onAnswer?: () => void;
}

/** A request with its exact content and its options. It never takes the focus. Give it the request's id as its key. */
export function ApprovalCard({ approval, className, isInPlace, onAnswer }: ApprovalCardProps): ReactNode {
  const { urls, host } = useClient();
  const { title, content, requester, about, created_time, expires_time } = approval;
  const subject = about && !isInPlace ? SUBJECTS[about.type] : undefined;
  const RequesterIcon = requester.kind === "agent" ? Bot : UserRound;

  return (
    <article aria-label={title} className={clsx("flex min-h-0 flex-col", className)}>
      <div className="px-3 pt-2.5 pb-2">
        <h3 className="line-clamp-4 font-semibold wrap-anywhere" title={reveal(title)}>
          {reveal(title)}
        </h3>
        <p className="mt-0.5 flex flex-wrap gap-x-3 text-xs leading-5 text-muted">
          <span className="flex min-w-0 items-center gap-1">
            <RequesterIcon className="size-3 shrink-0" />
            <span className="truncate">{reveal(requester.name)}</span>
          </span>
          {host && (
            <span className="flex min-w-0 items-center gap-1 font-medium text-ink">
              <Server className="size-3 shrink-0" />
              <span className="truncate">On {host}</span>
            </span>
          )}
          {expires_time === undefined ? (
            <span>
              Asked <RelativeTime time={created_time} />
            </span>
          ) : (
            <span role="timer" className="flex items-center gap-1 text-warning">
              <Timer className="size-3" />
              <span>
                Expires in <TimeLeft start={created_time} end={expires_time} />
              </span>
            </span>
          )}
          {about && subject && (
            <Link
              href={subject.path(urls, about.id)}
              className="ml-auto text-accent underline underline-offset-2"
            >
              {subject.label}
            </Link>
          )}
        </p>
      </div>
      {content.length > 0 && (
        <section
          aria-label="What would be done"
          tabIndex={0}
          className="flex min-h-0 flex-col gap-2 overflow-y-auto px-3 pb-3"
        >
          {content.map((part, index) => (
            <RequestContent key={index} content={part} />
          ))}
        </section>
      )}
      {/* An answer is given with the request in view, never from the palette. */}
      <NotInPalette>
        <Options approval={approval} onAnswer={onAnswer} />
      </NotInPalette>
    </article>
  );
}

function Options({ approval: { approval_id, options }, onAnswer }: ApprovalCardProps): ReactNode {
  const { tools } = useClient();
  const row = useRef<HTMLDivElement>(null);
  const steady = useSteady(row);
  const decide = useMutation(
    tools.approval_decide.mutationOptions({
      onError(error) {
        // The card is about to go, and whoever clicked must not think that their answer counted.
        if (errorCode(error) === "not_found") toast.error(error.message);
      },
    }),
  );
  const ready = steady && !decide.isPending && !decide.isSuccess;
  const order = Object.keys(OPTION_LOOKS);

  const choose = (option_id: string): void => {
    if (!ready) return;
    onAnswer?.();
    decide.mutate({ approval_id, option_id });
  };

  return (
    <div className="flex flex-col gap-2 border-t px-3 py-2.5">
      {decide.error && <FormError>{decide.error.message}</FormError>}
      <div ref={row} className="flex flex-wrap justify-end gap-2">
        {options
          .toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind))
          .map(({ option_id, kind, label }) => (
            <Button
              key={option_id}
              variant={OPTION_LOOKS[kind]}
              title={label}
              aria-disabled={!ready}
              // The keys stay with the terminal or field that has them.
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => choose(option_id)}
              className="max-w-full aria-disabled:cursor-default aria-disabled:opacity-45 max-sm:grow"
            >
              <span className="truncate">{label}</span>
            </Button>
          ))}
      </div>
    </div>
  );
}
