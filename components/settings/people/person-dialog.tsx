import { useMutation } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import type { Role } from "@/server/kernel/caller";
import { useCaller } from "../../api/caller";
import type { ToolOutputs } from "../../api/client";
import { useClient } from "../../api/provider";
import { ROLE_LOOKS } from "../../signin/roles";
import { Button } from "../../ui/button";
import { Dialog, DialogFooter } from "../../ui/dialog";
import { Field, FormError, FormWarning, Input } from "../../ui/field";
import type { NewInvite } from "./invite-dialog";

export type Person = ToolOutputs["user_list"]["users"][number];

interface PersonDialogProps {
  editing?: Person;
  onInvited?: (invite: NewInvite) => void;
  onClose: () => void;
}

export function PersonDialog({ editing, onInvited, onClose }: PersonDialogProps): ReactNode {
  const { tools } = useClient();
  const isSelf = useCaller()?.user_id === editing?.user_id;
  // Only what is changed here is sent, so that another admin's change is not undone.
  const [changes, setChanges] = useState<{ name?: string; role?: Role }>({});
  const { name = editing?.name ?? "", role = editing?.role ?? "viewer" } = changes;

  const update = useMutation(tools.user_update.mutationOptions({ onSuccess: onClose }));
  const create = useMutation(
    tools.user_create.mutationOptions({
      gcTime: 0,
      onSuccess({ invite_url }, person) {
        onInvited?.({ name: person.name.trim(), url: invite_url });
        onClose();
      },
    }),
  );
  const save = editing ? update : create;
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    if (editing) update.mutate({ user_id: editing.user_id, ...changes });
    else create.mutate({ name, role });
  };

  return (
    <Dialog title={editing ? `Edit ${editing.name}` : "Add a person"} onClose={onClose}>
      <form onSubmit={submit}>
        <div className="flex flex-col gap-3 p-4">
          <Field label="Name" hint="They sign in with it, and their runs are shown under it.">
            {(control) => (
              <Input
                {...control}
                required
                maxLength={60}
                value={name}
                onChange={(event) => setChanges({ ...changes, name: event.target.value })}
              />
            )}
          </Field>
          {editing?.owner ? (
            <p className="text-muted">The owner is always an admin.</p>
          ) : (
            <RoleChoice role={role} onChange={(next) => setChanges({ ...changes, role: next })} />
          )}
          {isSelf && role !== "admin" && (
            <FormWarning>This is your own account. Only another admin can undo this.</FormWarning>
          )}
          {editing && editing.role !== "viewer" && role === "viewer" && (
            <FormWarning>A viewer keeps no share links, so any that they have made will end.</FormWarning>
          )}
          {save.error && <FormError>{save.error.message}</FormError>}
        </div>
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={save.isPending}>
            {editing ? "Save" : "Add and invite"}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}

function RoleChoice({ role, onChange }: { role: Role; onChange: (role: Role) => void }): ReactNode {
  return (
    <fieldset>
      <legend className="mb-1 text-xs font-medium">Role</legend>
      <div className="divide-y overflow-hidden rounded-lg border">
        {Object.entries(ROLE_LOOKS).map(([option, { label, rights }]) => (
          <label
            key={option}
            className="grid cursor-pointer grid-cols-[auto_1fr] items-center gap-x-2.5 px-3 py-2 font-medium has-checked:bg-selected"
          >
            <input
              type="radio"
              name="role"
              checked={option === role}
              onChange={() => onChange(option as Role)}
              className="accent-accent-fill outline-offset-2"
            />
            {label} <span className="col-start-2 text-xs font-normal text-muted">{rights}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
