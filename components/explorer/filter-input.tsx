import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { useCommands } from "../shell/commands";
import { Input } from "../ui/field";
import { isForInputMethod } from "../ui/input-method";
import { useFilter } from "./filter";
import { usePlace } from "./place";

const MAX_FILTER_LENGTH = 300;

interface FilterInputProps {
  placeholder: string;
  /** Moves the focus on to what is filtered. */
  onLeave?: () => void;
}

export function FilterInput({ placeholder, onLeave }: FilterInputProps): ReactNode {
  const { place, go } = usePlace();
  const { type } = useFilter();
  const input = useRef<HTMLInputElement>(null);
  useCommands([
    {
      id: "list.filter",
      group: "Go to",
      label: "The filter",
      icon: Search,
      key: "/",
      run: () => input.current?.select(),
    },
  ]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (isForInputMethod(event)) return;
    const { key } = event;
    if (key === "Escape") go({ q: "" }, "replace");
    if (["ArrowDown", "Enter", "Escape"].includes(key)) onLeave?.();
  };

  return (
    <div className="relative min-w-0 grow">
      <Search className="pointer-events-none absolute inset-y-0 left-2 my-auto size-3.5 text-muted" />
      <Input
        ref={input}
        aria-label="Filter"
        placeholder={placeholder}
        maxLength={MAX_FILTER_LENGTH}
        value={place.q}
        onChange={(event) => type(event.target.value)}
        onKeyDown={onKeyDown}
        className="pl-7"
      />
    </div>
  );
}
