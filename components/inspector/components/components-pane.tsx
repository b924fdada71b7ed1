import { Layers, Search, SearchX } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import type { ComponentInfo } from "@/server/plugins/inspector/schemas";
import { errorCode } from "../../api/client";
import { useCommands } from "../../shell/commands";
import { Input } from "../../ui/field";
import { IconButton } from "../../ui/icon-button";
import { isForInputMethod } from "../../ui/input-method";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import { Tree } from "../../ui/tree/tree";
import { usePlace } from "../place";
import type { ComponentNode } from "./component-index";
import { ComponentLabel } from "./label";
import type { Components } from "./use-components";
import { isLikelyXpath } from "./use-search";

interface ComponentsPaneProps {
  components: Components;
  onHover: (component: ComponentInfo | undefined) => void;
}

export function ComponentsPane({ components, onHover }: ComponentsPaneProps): ReactNode {
  const { tree, search, state, showsAll, setShowsAll, select } = components;
  const { place, set } = usePlace();
  const input = useRef<HTMLInputElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  useCommands([
    {
      id: "list.filter",
      group: "Go to",
      label: "The search for components",
      icon: Search,
      key: "/",
      run: () => input.current?.select(),
    },
  ]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (isForInputMethod(event) || !["ArrowDown", "Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    const first = state.rows[0]?.node;
    if (event.key === "Escape") set({ q: null });
    else if (first && state.cursor < 0) select(first.id);
    scroller.current?.focus();
  };

  const renderNode = ({ component }: ComponentNode, typed: string): ReactNode => (
    <span
      onPointerEnter={() => onHover(component)}
      onPointerLeave={() => onHover(undefined)}
      className="flex h-full min-w-0 grow items-center"
    >
      <ComponentLabel component={component} words={[typed || place.q.trim()].filter(Boolean)} />
    </span>
  );

  const source = search ?? tree;
  const content = (): ReactNode => {
    if (source.error && errorCode(source.error) === "invalid_input")
      return (
        <EmptyState icon={SearchX} title="That cannot be searched for" description={source.error.message} />
      );
    if (source.error && !source.data)
      return (
        <ErrorState title="The components could not be read" error={source.error} onRetry={source.refetch} />
      );
    if (state.rows.length === 0 && source.isPending) return <LoadingState label="Reading the page…" />;
    if (search?.data?.total === 0) {
      const advice = showsAll
        ? "Try a part of its text."
        : "Hidden elements are left out, unless you show them.";
      return <EmptyState icon={SearchX} title="No component matches" description={advice} />;
    }
    return (
      <Tree
        ref={scroller}
        label={search ? "Matches" : "Components"}
        state={state}
        renderNode={renderNode}
        onSelect={({ id }) => select(id)}
        copyables={({ id, component: { text } }) => [
          { what: "Component id", text: id },
          ...(text ? [{ what: "Text", text }] : []),
        ]}
      />
    );
  };

  return (
    <section
      aria-label="Components"
      onPointerLeave={() => onHover(undefined)}
      className="flex h-full flex-col"
    >
      <div className="flex h-10 shrink-0 items-center gap-1 border-b px-1.5 pointer-coarse:h-12">
        <div className="relative min-w-0 grow">
          <Search className="pointer-events-none absolute inset-y-0 left-2 my-auto size-3.5 text-muted" />
          <Input
            ref={input}
            aria-label="Search by name or XPath"
            placeholder="Name, text or //xpath"
            maxLength={1000}
            value={place.q}
            onChange={(event) => set({ q: event.target.value })}
            onKeyDown={onKeyDown}
            className={isLikelyXpath(place.q) ? "pl-7 font-mono text-xs" : "pl-7"}
          />
        </div>
        <IconButton
          icon={Layers}
          label="Show wrappers and hidden elements"
          aria-pressed={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        />
      </div>
      <div className="min-h-0 grow overflow-hidden">{content()}</div>
      <output className="truncate border-t px-3 py-0.5 text-[11px] text-muted empty:hidden">
        {summaryOf(components)}
      </output>
    </section>
  );
}

function summaryOf({ tree, search }: Components): string {
  if (search?.data) {
    const { total, matches } = search.data;
    const count = `${total} ${total === 1 ? "match" : "matches"}`;
    return total > matches.length ? `The first ${matches.length} of ${count}` : count;
  }
  if (tree.data?.truncated) return "A large page: open a row, pick or search to reach the rest.";
  return tree.data?.warnings.join(" ") ?? "";
}
