import { clsx } from "clsx";
import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { Input } from "../ui/field";
import { isForInputMethod } from "../ui/input-method";
import { runCommand, useCommands } from "./commands";

interface ListFilterProps {
  label: string;
  placeholder: string;
  value: string;
  onChange: (value: string) => void;
  className?: string;
}

export const MAX_FILTER_LENGTH = 200;

/** The field above a list. `/` goes to it, and Down, Enter and Escape go on to the list. */
export function ListFilter({ label, placeholder, value, onChange, className }: ListFilterProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const select = (): void => input.current?.select();
  useCommands([{ id: "list.filter", group: "Go to", label, icon: Search, key: "/", run: select }]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (isForInputMethod(event)) return;
    const { key } = event;
    if (key === "Escape") onChange("");
    if (["ArrowDown", "Enter", "Escape"].includes(key)) runCommand("list.focus");
  };

  return (
    <div className={clsx("relative", className)}>
      <Search className="pointer-events-none absolute inset-y-0 left-2 my-auto size-3.5 text-muted" />
      <Input
        ref={input}
        aria-label={label}
        placeholder={placeholder}
        maxLength={MAX_FILTER_LENGTH}
        value={value}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={onKeyDown}
        className="pl-7"
      />
    </div>
  );
}
