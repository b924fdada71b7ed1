import { useMutation } from "@tanstack/react-query";
import { type ClipboardEvent, type ReactNode, type SubmitEvent, useState } from "react";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { Dialog, DialogFooter } from "../ui/dialog";
import { Field, FormError, Input, TextArea } from "../ui/field";
import { Segmented } from "../ui/segmented";
import {
  draftOf,
  findProblems,
  inputOf,
  isMoved,
  JETBRAINS_PRESET,
  type Mount,
  type MountDraft,
  TRANSPORTS,
} from "./mount-draft";
import { readPasted } from "./mount-paste";
import { SecretRows } from "./secret-rows";

const JETBRAINS_HINT =
  "The port varies. Turn on the MCP server in the IDE's settings, and check its address there.";

type TextField = "name" | "command" | "cwd" | "url" | "timeout";

interface MountDialogProps {
  editing?: Mount;
  takenNames: string[];
  onClose: () => void;
}

export function MountDialog({ editing, takenNames, onClose }: MountDialogProps): ReactNode {
  const { tools } = useClient();
  // Its input holds secrets, so the cache must not keep it.
  const save = useMutation(tools.mount_save.mutationOptions({ onSuccess: onClose, gcTime: 0 }));
  const [draft, setDraft] = useState(() => draftOf(editing));
  const [submitted, setSubmitted] = useState(false);
  const [usesPreset, setUsesPreset] = useState(false);
  const [pasteNote, setPasteNote] = useState<string>();
  const problems = findProblems(draft, editing, takenNames);
  // While it is being saved, the new server's own name may already be in the list.
  const shown = submitted && !save.isPending ? problems : {};
  const change = (changes: Partial<MountDraft>): void => setDraft({ ...draft, ...changes });

  const textField = (field: TextField, label: string, placeholder: string, hint?: string): ReactNode => (
    <Field label={label} hint={hint} error={shown[field]}>
      {(control) => (
        <Input
          {...control}
          value={draft[field]}
          onChange={({ target }) => change({ [field]: target.value })}
          onPaste={editing ? undefined : fillFromJson}
          placeholder={placeholder}
          className="font-mono"
        />
      )}
    </Field>
  );

  const fillForJetBrains = (): void => {
    change({ ...JETBRAINS_PRESET, name: draft.name || "jetbrains" });
    setUsesPreset(true);
  };

  const fillFromJson = (event: ClipboardEvent): void => {
    const pasted = readPasted(event.clipboardData.getData("text"), takenNames);
    if (!pasted) return;
    event.preventDefault();
    setPasteNote(pasted.note);
    if (pasted.draft) setDraft({ ...pasted.draft, name: pasted.draft.name || draft.name });
  };

  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    setSubmitted(true);
    if (!save.isPending && !Object.values(problems).some(Boolean)) save.mutate(inputOf(draft, editing));
  };

  return (
    <Dialog title={editing ? `Edit “${editing.name}”` : "Add an MCP server"} onClose={onClose}>
      <form onSubmit={submit} noValidate>
        <div className="flex flex-col gap-3.5 p-4">
          {!editing &&
            textField(
              "name",
              "Name",
              "docs",
              pasteNote ??
                `Its tools will be named ${draft.name.trim() || "NAME"}__TOOL. Paste a server's JSON here to fill in the form.`,
            )}
          <div className="flex flex-wrap items-center justify-between gap-2">
            <Segmented
              label="Transport"
              value={draft.transport}
              options={TRANSPORTS}
              onChange={(transport) => change({ transport })}
            />
            {!editing && <Button onClick={fillForJetBrains}>Fill in for a JetBrains IDE</Button>}
          </div>
          {draft.transport === "stdio" ? (
            <>
              {textField(
                "command",
                "Command",
                "npx",
                "The program's name or path alone. It runs on this box, as the server's account.",
              )}
              <Field label="Arguments" hint="Quote as in a shell. Only ${NAME} is expanded.">
                {(control) => (
                  <TextArea
                    {...control}
                    value={draft.args}
                    onChange={({ target }) => change({ args: target.value })}
                    placeholder="-y @modelcontextprotocol/server-everything"
                    className="font-mono"
                  />
                )}
              </Field>
              {textField("cwd", "Directory", "~")}
              <SecretRows
                label="Environment"
                noun="variable"
                secrets={draft.env}
                isMoved={isMoved(draft, editing)}
                error={shown.env}
                onChange={(env) => change({ env })}
              />
            </>
          ) : (
            <>
              {textField(
                "url",
                "URL",
                `https://example.com/${draft.transport === "sse" ? "sse" : "mcp"}`,
                usesPreset ? JETBRAINS_HINT : "As this box reaches it.",
              )}
              <SecretRows
                label="Headers"
                noun="header"
                secrets={draft.headers}
                isMoved={isMoved(draft, editing)}
                error={shown.headers}
                onChange={(headers) => change({ headers })}
              />
            </>
          )}
          {textField(
            "timeout",
            "Timeout in seconds",
            "60",
            "For connecting, and for each call. Progress starts it afresh.",
          )}
          {save.error && <FormError>{save.error.message}</FormError>}
        </div>
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" aria-busy={save.isPending}>
            {editing ? "Save" : "Add server"}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
