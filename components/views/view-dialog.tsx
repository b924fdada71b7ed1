import { type ReactNode, type SubmitEvent, useState } from "react";
import { useMay } from "../api/caller";
import { Button } from "../ui/button";
import { Dialog, DialogFooter } from "../ui/dialog";
import { Field, FormError, FormWarning, Input } from "../ui/field";
import { Segmented } from "../ui/segmented";
import { useSaveView, type ViewDraft } from "./use-save-view";

interface ViewDialogProps {
  title: string;
  draft: ViewDraft;
  onSaved: (viewId: string) => void;
  onClose: () => void;
}

/** A view's name, and who sees it. */
export function ViewDialog({ title, draft, onSaved, onClose }: ViewDialogProps): ReactNode {
  const mayShare = useMay()("share_create");
  const [name, setName] = useState(draft.name);
  const [shared, setShared] = useState(draft.shared);
  const saving = useSaveView();
  const onSuccess = ({ view_id }: { view_id: string }): void => {
    onSaved(view_id);
    onClose();
  };
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    saving.save({ ...draft, name, shared: shared && mayShare }, { onSuccess });
  };

  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <div className="flex flex-col gap-3 p-4">
          <Field label="Name">
            {(control) => (
              <Input
                {...control}
                maxLength={100}
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
            )}
          </Field>
          {mayShare && (
            <Segmented
              label="Who sees it"
              value={shared ? "team" : "me"}
              options={{ me: "Private", team: "Shared with the team" }}
              onChange={(who) => setShared(who === "team")}
            />
          )}
          {draft.shared && !mayShare && (
            <FormWarning>Saving makes this view private, since sharing takes the operator role.</FormWarning>
          )}
          {saving.error && <FormError>{saving.error.message}</FormError>}
        </div>
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!name.trim() || saving.isPending}>
            Save
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
