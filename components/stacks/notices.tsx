import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { CircleAlert, FilePen, FolderX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { EditAction, StackInfo } from "@/server/plugins/stacks/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { InPalette } from "../shell/in-palette";
import { Button } from "../ui/button";
import { formatCount } from "../ui/format";
import { useRemoval } from "./use-removal";
import { showError } from "./use-starts";

const MAX_NAMED = 20;
const ACTIONS: Record<EditAction, { verb: string; tone: string }> = {
  remove: { verb: "Remove", tone: "text-danger" },
  stop: { verb: "Stop", tone: "text-warning" },
  restart: { verb: "Restart", tone: "text-warning" },
  start: { verb: "Start", tone: "text-success" },
  add: { verb: "Add, without starting,", tone: "text-muted" },
  update: { verb: "Update, without starting,", tone: "text-muted" },
};

/** The stack's own folder goes without saying. */
function withoutFolder(message: string, file: string): string {
  const folder = file.slice(0, file.lastIndexOf("/") + 1);
  return message.startsWith(folder) ? message.slice(folder.length) : message;
}

/** What is to be said of the file as it is now. */
export function FileNotice({ stack }: { stack: StackInfo }): ReactNode {
  const may = useMay();
  const applying = useMutation(useClient().tools.stack_apply.mutationOptions({ onError: showError }));

  if (stack.file_error) {
    return (
      <div role="alert" className="flex shrink-0 gap-2 border-b bg-danger/5 px-4 py-2 text-xs leading-5">
        <CircleAlert className="mt-0.75 size-3.5 shrink-0 text-danger" />
        <p className="line-clamp-6 wrap-anywhere whitespace-pre-wrap">
          <span className="text-danger">{withoutFolder(stack.file_error, stack.file)}</span>
          {"\n"}What is running carries on, but nothing can be started until the file is mended.
        </p>
      </div>
    );
  }
  if (!stack.changes) return null;

  return (
    <div role="status" className="flex shrink-0 items-start gap-2 border-b bg-accent/5 py-1.5 pr-2 pl-4">
      <FilePen className="mt-1.75 size-3.5 shrink-0 text-accent" />
      <div className="grow py-1 text-xs leading-5 wrap-anywhere">
        The file or a variable has changed. <span className="text-muted">Applying that will:</span>
        <Changes changes={stack.changes} />
      </div>
      {may("stack_apply") && (
        <Button disabled={applying.isPending} onClick={() => applying.mutate({ stack_id: stack.stack_id })}>
          Apply
        </Button>
      )}
    </div>
  );
}

export function GoneNotice({ stack }: { stack: StackInfo }): ReactNode {
  const may = useMay();
  const { remove, isRemoving } = useRemoval(stack.stack_id);
  return (
    <div role="alert" className="flex shrink-0 items-start gap-2 border-b bg-warning/5 py-1.5 pr-2 pl-4">
      <FolderX className="mt-1.75 size-3.5 shrink-0 text-warning" />
      <p className="grow py-1 text-xs leading-5 wrap-anywhere">
        {stack.file_error}{" "}
        <span className="text-muted">
          Clearing the stack stops it, takes it off the list and frees its ports.
        </span>
      </p>
      {may("stack_remove") && (
        <Button disabled={isRemoving} onClick={remove}>
          Clear the stack
        </Button>
      )}
    </div>
  );
}

function Changes({ changes }: Required<Pick<StackInfo, "changes">>): ReactNode {
  return (
    <ul aria-label="Changes" className="flex flex-wrap gap-x-4">
      {Object.entries(ACTIONS).map(([kind, { verb, tone }]) => {
        const names = changes.filter(({ action }) => action === kind).map(({ service }) => service);
        if (names.length === 0) return null;
        return (
          <li key={kind} title={names.join(", ")}>
            <span className={clsx("font-medium", tone)}>{verb}</span> {names.slice(0, MAX_NAMED).join(", ")}
            {names.length > MAX_NAMED && ` and ${names.length - MAX_NAMED} more`}
          </li>
        );
      })}
    </ul>
  );
}

export function Warnings({ warnings, file }: Pick<StackInfo, "warnings" | "file">): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <details className="shrink-0 border-b bg-warning/5 text-xs leading-5">
      <InPalette>
        <summary className="cursor-pointer px-4 py-1.5 text-warning">
          <TriangleAlert className="mx-1 inline size-3.5 align-text-bottom" />{" "}
          {formatCount(warnings.length, "warning")} about the file
        </summary>
      </InPalette>
      <section
        aria-label="Warnings"
        tabIndex={0}
        className="max-h-32 overflow-y-auto px-4 pb-2 wrap-anywhere"
      >
        {warnings.map((warning) => (
          <p key={warning}>{withoutFolder(warning, file)}</p>
        ))}
      </section>
    </details>
  );
}
