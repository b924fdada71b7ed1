import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { ToolInputs } from "../api/client";
import { useClient } from "../api/provider";
import { ErrorState, LoadingState } from "../ui/states";
import { OpenFiles } from "./open-files";
import { ProblemList } from "./problem-list";

const POLL_MS = 2000;
const MAX_TABS = 1000;
const PROBLEMS_AT_FIRST = 200;
const MAX_PROBLEMS = 5000;

interface Props {
  ideId: string;
  /** Whether the IDE reports its problems, and tells of changes by itself. */
  isLive: boolean;
}

/** An attached IDE's open files and problems. Choosing one opens it there. */
export function EditorState({ ideId: ide_id, isLive }: Props): ReactNode {
  const { tools } = useClient();
  const [limit, setLimit] = useState(PROBLEMS_AT_FIRST);
  const tabs = useQuery(
    tools.editor_list_tabs.queryOptions(
      { ide_id, limit: MAX_TABS },
      { staleTime: 0, refetchInterval: !isLive && POLL_MS },
    ),
  );
  // Without `refresh: false`, each key that the user types would have every open file checked twice.
  const problems = useQuery(
    tools.code_get_problems.queryOptions(
      { ide_id, refresh: false, limit },
      { enabled: isLive, staleTime: 0, placeholderData: keepPreviousData },
    ),
  );
  const status = useQuery(tools.ide_indexing_status.queryOptions({ ide_id }, { staleTime: 0 }));
  const { mutate } = useMutation(
    tools.editor_open.mutationOptions({
      onSuccess: () => void toast.success("Opened in the editor", { id: "editor.open" }),
      onError: ({ message }) => void toast.error(message, { id: "editor.open" }),
    }),
  );
  const open = (place: ToolInputs["editor_open"]): void => mutate({ ...place, ide_id });

  const failed = [tabs, problems].find(({ error }) => error);
  if (failed?.error)
    return <ErrorState title="Its editor could not be read" error={failed.error} onRetry={failed.refetch} />;
  if (!tabs.data) return <LoadingState label="Asking the editor…" />;
  const folders = status.data?.projects.flatMap(({ path }) => path ?? []) ?? [];
  const showMore = (): void => setLimit(Math.min(limit * 5, MAX_PROBLEMS));
  return (
    <section aria-label="Editor" tabIndex={0} className="@container h-full overflow-y-auto">
      <div className="mx-auto grid max-w-6xl grid-cols-1 items-start gap-5 p-3 @xl:p-5 @3xl:grid-cols-[20rem_minmax(0,1fr)]">
        <OpenFiles tabs={tabs.data.tabs} folders={folders} onOpen={open} />
        {problems.data && (
          <ProblemList
            report={problems.data}
            folders={folders}
            onOpen={open}
            onMore={limit < MAX_PROBLEMS ? showMore : undefined}
          />
        )}
      </div>
    </section>
  );
}
