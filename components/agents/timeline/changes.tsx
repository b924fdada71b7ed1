import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronRight, FileDiff, Undo2 } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { toast } from "sonner";
import type { ChangedFile, ChangeSummary } from "@/server/plugins/agents/schemas";
import { useMay } from "../../api/caller";
import { errorCode } from "../../api/client";
import { useClient } from "../../api/provider";
import { DiffLines, LineCounts } from "../../approvals/diff-lines";
import { patchRows } from "../../approvals/diff-rows";
import { Button, PlainButton } from "../../ui/button";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { FormError } from "../../ui/field";
import { formatCount } from "../../ui/format";
import { IconButton } from "../../ui/icon-button";
import { reveal } from "../../ui/reveal";

const FILES_AT_FIRST = 8;
const MORE_FILES = 100;
const NOTE = "px-2.5 py-1.5 text-xs text-muted";

interface OneTurn {
  chat_id: string;
  turn: number;
}

interface ChangesProps {
  chatId: string;
  summary: ChangeSummary;
  isBusy: boolean;
  /** Its reader has opened something, so it must not scroll away. */
  onGrow: () => void;
}

/** The files that a turn changed, with their diffs and the way to revert them. */
export function Changes({ chatId, summary, isBusy, onGrow }: ChangesProps): ReactNode {
  const { tools, rpc } = useClient();
  const mayRevert = useMay()("agent_revert_changes");
  const [shown, setShown] = useState(FILES_AT_FIRST);
  const [reverting, setReverting] = useState<{ path?: string }>();
  const which = { chat_id: chatId, turn: summary.turn };
  const request = { ...which, diffs: false };
  const { data, error } = useQuery({
    // The summary comes over the chat's socket, and so tells of a revert by anyone.
    queryKey: [...tools.agent_get_changes.queryKey(request), summary.reverted_files],
    queryFn: () => rpc.agent_get_changes.query(request),
    placeholderData: keepPreviousData,
  });
  const isReverted = summary.reverted_files === summary.files;
  const showMore = (): void => {
    onGrow();
    setShown(shown + MORE_FILES);
  };

  return (
    <section
      aria-label={`Changes of turn ${summary.turn}`}
      className="mt-2 divide-y overflow-hidden rounded-lg border"
    >
      <div className="flex min-h-9 items-center gap-2 bg-panel pr-1 pl-2.5 text-xs">
        <FileDiff className="size-3.5 shrink-0 text-muted" />
        <span className="font-medium">{formatCount(summary.files, "file")} changed</span>
        <LineCounts added={summary.added_lines} removed={summary.removed_lines} />
        {isReverted && <span className="ml-auto pr-1.5 text-muted">Reverted</span>}
        {!isReverted && mayRevert && (
          <Button
            variant="ghost"
            icon={Undo2}
            disabled={isBusy}
            onClick={() => setReverting({})}
            className="ml-auto"
          >
            Revert the turn
          </Button>
        )}
      </div>
      {error && <FormError>{error.message}</FormError>}
      {data?.note && <p className={NOTE}>{data.note}</p>}
      {data?.files.slice(0, shown).map((file) => (
        <FileRow key={file.path} which={which} file={file} onGrow={onGrow}>
          {mayRevert && (
            <IconButton
              icon={Undo2}
              label={`Revert ${reveal(file.path)}`}
              disabled={isBusy || file.reverted}
              onClick={() => setReverting({ path: file.path })}
            />
          )}
        </FileRow>
      ))}
      {data && data.files.length > shown && (
        <Button variant="ghost" className="w-full" onClick={showMore}>
          Show more: {formatCount(data.files.length - shown, "file")} to go
        </Button>
      )}
      {reverting && (
        <RevertDialog which={which} path={reverting.path} onClose={() => setReverting(undefined)} />
      )}
    </section>
  );
}

interface FileRowProps {
  which: OneTurn;
  file: ChangedFile;
  onGrow: () => void;
  children: ReactNode;
}

function FileRow({ which, file, onGrow, children }: FileRowProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { path, change, reverted } = file;
  const state = reverted ? "Reverted" : { added: "New", deleted: "Deleted", modified: "" }[change];
  const toggle = (): void => {
    onGrow();
    setOpen(!isOpen);
  };
  return (
    <div>
      <div className="flex items-center pr-1 hover:bg-hover">
        <PlainButton
          aria-expanded={isOpen}
          title={path}
          onClick={toggle}
          className="flex h-8 min-w-0 grow cursor-pointer items-center gap-2 pr-1.5 pl-2.5 text-xs -outline-offset-2 pointer-coarse:h-9"
        >
          <ChevronRight className={clsx("size-3.5 shrink-0 text-muted", isOpen && "rotate-90")} />
          {/* Cut at its start, since the file's name is at the end. */}
          <span dir="rtl" className={clsx("truncate font-mono", reverted && "text-muted line-through")}>
            <bdi dir="ltr">{reveal(path)}</bdi>
          </span>
          <span className="grow text-left text-muted">{state}</span>
          {file.added_lines + file.removed_lines > 0 && (
            <LineCounts added={file.added_lines} removed={file.removed_lines} />
          )}
        </PlainButton>
        {children}
      </div>
      {isOpen && <Diff which={which} path={path} />}
    </div>
  );
}

function Diff({ which, path }: { which: OneTurn; path: string }): ReactNode {
  const { data, error } = useQuery(
    useClient().tools.agent_get_changes.queryOptions({ ...which, paths: [path] }),
  );
  const diff = data?.files[0]?.diff;
  const rows = useMemo(() => patchRows(diff ?? ""), [diff]);
  if (error) return <FormError>{error.message}</FormError>;
  const keepsCrlf = rows.every(
    ({ kind, text }, at) =>
      kind === "note" || text.endsWith("\r") || rows[at + 1]?.text.startsWith("No newline"),
  );
  const inPlaceOfRows = diff === undefined ? "Loading…" : diff ? "An empty file." : data?.note;
  return (
    <figure aria-label={path} className="border-t bg-canvas">
      {rows.length > 0 ? (
        <DiffLines rows={rows} keepsCrlf={keepsCrlf} />
      ) : (
        <p className={NOTE}>{inPlaceOfRows}</p>
      )}
    </figure>
  );
}

function RevertDialog({
  which,
  path,
  onClose,
}: {
  which: OneTurn;
  path?: string;
  onClose: () => void;
}): ReactNode {
  const revert = useMutation(
    useClient().tools.agent_revert_changes.mutationOptions({
      onSuccess({ skipped }) {
        if (skipped.length > 0)
          toast.warning(`There is no copy of ${skipped.join(", ")}, so it stays as it is.`);
        onClose();
      },
    }),
  );
  const force = revert.error !== null && errorCode(revert.error) === "conflict";
  return (
    <ConfirmDialog
      title={path === undefined ? "Revert this turn's changes?" : `Revert ${reveal(path)}?`}
      action={force ? "Force the revert" : "Revert"}
      mutation={revert}
      onConfirm={() => revert.mutate({ ...which, paths: path === undefined ? undefined : [path], force })}
      onClose={onClose}
    >
      {path === undefined ? "Its files go back to how they were" : "It goes back to how it was"} before the
      turn, so any edit that you made during it is lost too. Commits and staged changes stay, and the agent is
      told with your next message.
    </ConfirmDialog>
  );
}
