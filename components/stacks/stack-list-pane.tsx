import { Boxes, FolderOpen, Play, SearchX } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { StackInfo } from "@/server/plugins/stacks/schemas";
import { isOfProject } from "@/shared/project-label";
import { useMay } from "../api/caller";
import { runCommand } from "../shell/commands";
import { ProjectFilter, useProjectFilter } from "../shell/project-filter";
import { useListFocus } from "../shell/use-list-focus";
import { Button } from "../ui/button";
import { Code } from "../ui/code";
import { GroupedList } from "../ui/grouped-list";
import { EmptyList } from "../ui/list-detail";
import { ProjectTag } from "../ui/project-tag";
import { ErrorState, LoadingState } from "../ui/states";
import { ViewHeader } from "../ui/view-header";
import { WithQuickStarts } from "./quick-starts";
import { useOpenStack, useStacks } from "./selection";
import { besideName, LookIcon, stackLook, stackSummary } from "./status";
import { shortPath, useExample } from "./use-starts";

const ROW_HEIGHT = 48;

export function StackListPane({ selectedId }: { selectedId: string | null }): ReactNode {
  const may = useMay();
  const { data: stacks, error, refetch } = useStacks();
  const [project] = useProjectFilter();
  const example = useExample();

  const content = (): ReactNode => {
    if (!stacks && error)
      return <ErrorState title="The stacks could not be listed" error={error} onRetry={refetch} />;
    if (!stacks) return <LoadingState label="Loading stacks…" />;
    const shown = stacks.filter((stack) => isOfProject(stack, project));
    if (shown.length > 0) return <StackList stacks={shown} selectedId={selectedId} />;
    if (stacks.length > 0)
      return <EmptyList icon={SearchX} title="No stacks match" description="Choose another project." />;
    const description = may("stack_up") ? (
      <>
        Open a stack file, or run <Code>porthole up</Code> in its folder.
      </>
    ) : (
      "The stacks that your team starts appear here."
    );
    return (
      <EmptyList icon={Boxes} title="No stacks yet" description={description}>
        {example.start && (
          <Button icon={Play} onClick={example.start}>
            Start the example stack
          </Button>
        )}
      </EmptyList>
    );
  };
  return (
    <div className="flex h-full flex-col bg-panel">
      <ViewHeader title="Stacks">
        {may("stack_up") && (
          <Button variant="primary" icon={FolderOpen} onClick={() => runCommand("stack.open")}>
            Open a file
          </Button>
        )}
      </ViewHeader>
      <ProjectFilter among={stacks ?? []} className="px-3 pb-2.25" />
      <div className="min-h-0 grow border-t">
        <WithQuickStarts>{content()}</WithQuickStarts>
      </div>
    </div>
  );
}

function StackList({ stacks, selectedId }: { stacks: StackInfo[]; selectedId: string | null }): ReactNode {
  const open = useOpenStack();
  const list = useRef<HTMLDivElement>(null);
  useListFocus(list, "The list of stacks");

  return (
    <div className="h-full pt-1.5">
      <GroupedList
        ref={list}
        label="Stacks"
        rows={stacks.map((stack) => ({ key: stack.stack_id, item: stack }))}
        rowHeight={ROW_HEIGHT}
        selectedKey={selectedId}
        onSelect={open}
        onEnter={() => runCommand("output.focus")}
      >
        {(stack) => (
          <div className="grid h-full grid-cols-[auto_minmax(0,1fr)] content-center items-center gap-x-2 px-2">
            <LookIcon look={stackLook(stack)} />
            <span className="flex items-center gap-2">
              <span className="max-w-2/3 shrink-0 truncate font-medium">{stack.name}</span>
              <ProjectTag of={besideName(stack)} />
              <span title={stack.file} className="flex-1 truncate font-mono text-[11px] text-muted">
                {shortPath(stack.file)}
              </span>
            </span>
            <span className="col-start-2 truncate text-xs text-muted">{stackSummary(stack)}</span>
          </div>
        )}
      </GroupedList>
    </div>
  );
}
