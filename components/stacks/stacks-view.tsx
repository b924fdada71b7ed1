"use client";

import { Boxes, Play, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { isOfProject } from "@/shared/project-label";
import { useMay } from "../api/caller";
import { useProjectFilter } from "../shell/project-filter";
import { Button } from "../ui/button";
import { Code } from "../ui/code";
import { ListDetail } from "../ui/list-detail";
import { EmptyState, LoadingState } from "../ui/states";
import { useMediaQuery, WIDE_SCREEN } from "../ui/use-media-query";
import { useOpenStack, useStackPlace, useStacks } from "./selection";
import { StackListPane } from "./stack-list-pane";
import { StackPane } from "./stack-pane";
import { useExample } from "./use-starts";

export function StacksView(): ReactNode {
  const { data: stacks, isPending } = useStacks();
  const [{ id }] = useStackPlace();
  const open = useOpenStack();
  const [project] = useProjectFilter();
  const first = useMediaQuery(WIDE_SCREEN) ? stacks?.find((one) => isOfProject(one, project)) : undefined;
  const stack = id ? stacks?.find(({ stack_id }) => stack_id === id) : first;

  const detail = (): ReactNode => {
    if (stack) return <StackPane key={stack.stack_id} stack={stack} />;
    if (isPending) return <LoadingState label="Loading stacks…" />;
    if (!id) return <Introduction />;
    return (
      <EmptyState
        icon={SearchX}
        title={stacks ? "There is no such stack" : "The stack could not be loaded"}
        description={stacks ? "The link is wrong, or the stack was removed." : "The list says why."}
      >
        <Button onClick={() => open(null)}>Back to the list</Button>
      </EmptyState>
    );
  };
  return (
    <ListDetail
      id="stacks"
      title="Stacks"
      listWidth={290}
      list={<StackListPane selectedId={stack?.stack_id ?? null} />}
      detail={detail()}
      hasSelection={Boolean(id)}
    />
  );
}

function Introduction(): ReactNode {
  const example = useExample();
  const may = useMay();
  return (
    <EmptyState
      icon={Boxes}
      title="No stack is open"
      description={
        <>
          A stack is a group of services that start in order, from a <Code>process-compose.yaml</Code>, a{" "}
          <Code>Procfile</Code>, a <Code>tasks.json</Code>, or a file of pm2 or Docker Compose.{" "}
          {!may("stack_up") && "Your role can watch stacks, but not start them."}
        </>
      }
    >
      {example.start && (
        <Button icon={Play} onClick={example.start}>
          Start the example stack
        </Button>
      )}
    </EmptyState>
  );
}
