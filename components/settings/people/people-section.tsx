import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Trash2, UserRound, UserRoundPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useCaller } from "../../api/caller";
import { useClient } from "../../api/provider";
import { useCommands } from "../../shell/commands";
import { ROLE_LOOKS } from "../../signin/roles";
import { Button } from "../../ui/button";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { IconButton } from "../../ui/icon-button";
import { Section } from "../../ui/section";
import { ErrorState, LoadingState } from "../../ui/states";
import { RelativeTime } from "../../ui/time";
import { InviteDialog, type NewInvite } from "./invite-dialog";
import { type Person, PersonDialog } from "./person-dialog";

export function PeopleSection(): ReactNode {
  const { tools } = useClient();
  const { data, error, refetch } = useQuery(tools.user_list.queryOptions({}));
  const [adding, setAdding] = useState(false);
  const [invite, setInvite] = useState<NewInvite>();
  const add = (): void => setAdding(true);
  useCommands([{ id: "user.add", group: "Actions", label: "Add a person", icon: UserRoundPlus, run: add }]);

  if (!data && error)
    return <ErrorState title="The people could not be listed" error={error} onRetry={refetch} />;
  if (!data) return <LoadingState label="Loading people…" />;
  return (
    <Section
      title="People"
      description="Each joins through an invite link. A new invite also replaces a forgotten password."
      actions={
        <Button variant="primary" icon={UserRoundPlus} onClick={add}>
          Add a person
        </Button>
      }
    >
      <ul aria-label="People" className="divide-y rounded-lg border">
        {data.users.map((person) => (
          <PersonRow key={person.user_id} person={person} onInvited={setInvite} />
        ))}
      </ul>
      {adding && <PersonDialog onInvited={setInvite} onClose={() => setAdding(false)} />}
      {invite && <InviteDialog invite={invite} onClose={() => setInvite(undefined)} />}
    </Section>
  );
}

function PersonRow({
  person,
  onInvited,
}: {
  person: Person;
  onInvited: (invite: NewInvite) => void;
}): ReactNode {
  const { tools } = useClient();
  const { user_id, name, role, owner } = person;
  const isSelf = useCaller()?.user_id === user_id;
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const close = (): void => setDialog(undefined);
  const invite = useMutation(
    tools.user_invite.mutationOptions({
      gcTime: 0,
      onSuccess: ({ invite_url }) => onInvited({ name, url: invite_url }),
      onError: ({ message }) => void toast.error(message),
    }),
  );

  return (
    <li aria-label={name} className="flex items-center gap-2.5 py-2 pr-1.5 pl-3">
      <UserRound className="size-4 shrink-0 text-muted" />
      <div className="min-w-0 grow">
        <p className="wrap-anywhere">
          <span className="font-medium">{name}</span>
          {isSelf && <span className="text-muted"> (you)</span>}
        </p>
        <p className="flex flex-wrap gap-x-3 text-xs leading-5 text-muted">
          <span className="text-ink">{ROLE_LOOKS[role].label}</span>
          <Standing person={person} />
        </p>
      </div>
      <div className="flex">
        <Button
          variant="ghost"
          disabled={person.from_hub}
          aria-label={`New invite for ${name}`}
          onClick={() => invite.isPending || invite.mutate({ user_id })}
        >
          New invite
        </Button>
        <IconButton
          icon={Pencil}
          disabled={person.from_hub}
          label={`Edit ${name}`}
          onClick={() => setDialog("edit")}
        />
        <IconButton
          icon={Trash2}
          label={`Remove ${name}`}
          className={owner ? "invisible" : undefined}
          onClick={() => setDialog("remove")}
        />
      </div>
      {dialog === "edit" && <PersonDialog editing={person} onClose={close} />}
      {dialog === "remove" && <RemoveDialog person={person} isSelf={isSelf} onClose={close} />}
    </li>
  );
}

function Standing({ person }: { person: Person }): ReactNode {
  const { owner, from_hub, invited, has_password, created_time } = person;
  if (from_hub) return <span>From the hub, where the account is kept</span>;
  if (invited) return <span className="text-warning">Invite not used yet</span>;
  if (owner) return <span>Owner of this box</span>;
  if (!has_password) return <span className="text-danger">Invite expired</span>;
  return (
    <span>
      Added <RelativeTime time={created_time} />
    </span>
  );
}

interface RemoveDialogProps {
  person: Person;
  isSelf: boolean;
  onClose: () => void;
}

function RemoveDialog({ person, isSelf, onClose }: RemoveDialogProps): ReactNode {
  const { tools } = useClient();
  const remove = useMutation(tools.user_remove.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={`Remove ${person.name}?`}
      action="Remove person"
      mutation={remove}
      onConfirm={() => remove.mutate({ user_id: person.user_id })}
      onClose={onClose}
    >
      {isSelf && "This is your own account. "}They are signed out at once, and their tokens, share links,
      private views and private chats are deleted. The views and chats that they shared with the team stay,
      and their processes keep running. This cannot be undone.
    </ConfirmDialog>
  );
}
