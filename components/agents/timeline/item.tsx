import { clsx } from "clsx";
import { ArrowLeftRight, Brain, ChevronRight, Info } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { TimelineItem } from "@/server/plugins/agents/schemas";
import { RequestContent } from "../../approvals/request-content";
import { PlainButton } from "../../ui/button";
import { FormError } from "../../ui/field";
import { RelativeTime } from "../../ui/time";
import { StatusMark } from "../status-mark";
import { StoredThumbnails } from "../thumbnails";
import { revealBidi } from "../../ui/reveal";
import { CommandDetails, CommandEnd, isOwnCommand } from "./command";
import { Markdown } from "./markdown";
import { PlanEntries } from "./plan";
import { RunTail } from "./run-tail";
import { TextBlock } from "./text-block";

interface ItemProps {
  chatId: string;
  item: TimelineItem;
  /** Its reader has opened what starts closed, or closed what starts open. */
  isToggled: boolean;
  onToggle: (index: number) => void;
}

export const Item = memo(function Item({ chatId, item, isToggled, onToggle }: ItemProps): ReactNode {
  const { kind, text = "", input, output, diffs = [], process_ids: processIds = [] } = item;
  const runs = processIds.map((id) => <RunTail key={id} processId={id} />);
  const toggle = (): void => onToggle(item.index);

  if (item.summary)
    return (
      <Disclosure
        icon={<Info className="size-3.5 shrink-0 text-muted" />}
        title={text}
        isMuted
        isOpen={isToggled}
        onToggle={toggle}
      >
        <Markdown text={item.summary} />
      </Disclosure>
    );

  switch (kind) {
    case "user":
      return (
        <div className="mt-2 rounded-xl bg-selected px-3 py-2">
          <p className="mb-0.5 text-xs text-muted">
            {item.by} · <RelativeTime time={item.time} />
          </p>
          {text.includes("```") ? (
            <Markdown text={text} />
          ) : (
            <p className="wrap-anywhere whitespace-pre-wrap">{text}</p>
          )}
          <StoredThumbnails chatId={chatId} images={item.images} />
        </div>
      );
    case "agent":
      return <Markdown text={text} />;
    case "thought":
      return (
        <Disclosure
          icon={<Brain className="size-3.5 shrink-0 text-muted" />}
          title={isToggled ? "Thought" : text}
          isMuted
          isOpen={isToggled}
          onToggle={toggle}
        >
          <div className="text-muted">
            <Markdown text={text} />
          </div>
        </Disclosure>
      );
    case "tool_call":
      if (isOwnCommand(item))
        return (
          <Disclosure
            icon={<StatusMark status={item.status ?? "pending"} />}
            title={text}
            aside={<CommandEnd item={item} />}
            isOpen={Boolean(output) !== isToggled}
            onToggle={toggle}
          >
            <CommandDetails item={item} />
          </Disclosure>
        );
      return (
        <Disclosure
          icon={<StatusMark status={item.status ?? "pending"} />}
          title={text}
          isOpen={runs.length > 0 !== isToggled}
          onToggle={toggle}
        >
          {runs}
          {diffs.map(({ path, old_text, new_text }, index) => (
            <RequestContent key={index} content={{ kind: "diff", label: path, text: new_text, old_text }} />
          ))}
          {input && runs.length + diffs.length === 0 && <TextBlock label="Input" text={input} />}
          {output && runs.length === 0 && <TextBlock label="Result" text={output} />}
          {!input && !output && runs.length + diffs.length === 0 && (
            <p className="text-xs text-muted">The agent gave no details.</p>
          )}
        </Disclosure>
      );
    case "plan":
      return (
        <div className="rounded-lg border px-2.5 py-2">
          <PlanEntries entries={item.entries} />
        </div>
      );
    case "error":
      return (
        <div className="flex flex-col gap-2">
          <FormError>{text}</FormError>
          {output && <TextBlock label="Details" fromEnd text={output} />}
        </div>
      );
    default: {
      const Icon = kind === "switch" ? ArrowLeftRight : Info;
      return (
        <div className="flex flex-col gap-2">
          <p
            className={clsx(
              "flex items-center gap-2 text-xs text-muted",
              kind === "switch" && "mt-2 after:h-px after:grow after:bg-line",
            )}
          >
            <Icon className="size-3.5 shrink-0" />
            <span className="wrap-anywhere">{text}</span>
          </p>
          {runs}
        </div>
      );
    }
  }
});

interface DisclosureProps {
  icon: ReactNode;
  title: string;
  aside?: ReactNode;
  isMuted?: boolean;
  isOpen: boolean;
  onToggle: () => void;
  children: ReactNode;
}

function Disclosure({ icon, title, aside, isMuted, isOpen, onToggle, children }: DisclosureProps): ReactNode {
  return (
    <div>
      <PlainButton
        aria-expanded={isOpen}
        onClick={onToggle}
        className="-mx-1.5 flex h-7 w-[calc(100%+0.75rem)] cursor-pointer items-center gap-2 rounded-md px-1.5 hover:bg-hover pointer-coarse:h-9"
      >
        {icon}
        <span className={clsx("truncate text-xs", isMuted ? "text-muted italic" : "font-medium")}>
          {revealBidi(title.slice(0, 300))}
        </span>
        <ChevronRight className={clsx("size-3.5 shrink-0 text-muted", isOpen && "rotate-90")} />
        {aside}
      </PlainButton>
      {isOpen && <div className="mt-1 flex flex-col gap-2 pl-5.5">{children}</div>}
    </div>
  );
}
