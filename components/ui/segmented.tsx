import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";
import { InPalette } from "../shell/in-palette";

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  /** Each value, with the text that stands for it. */
  options: Record<Value, string>;
  onChange: (value: Value) => void;
}

export function Segmented<Value extends string>({
  label,
  value,
  options,
  onChange,
}: SegmentedProps<Value>): ReactNode {
  return (
    <RadioGroup.Root
      aria-label={label}
      value={value}
      onValueChange={(next) => onChange(next as Value)}
      className="flex h-7 shrink-0 rounded-md bg-hover p-0.5 pointer-coarse:h-9"
    >
      {Object.entries<string>(options).map(([option, text]) => (
        <InPalette key={option} label={option === value ? "" : `${label}: ${text}`}>
          <RadioGroup.Item
            value={option}
            className="grow cursor-pointer rounded px-2 text-xs font-medium whitespace-nowrap text-muted hover:text-ink aria-checked:bg-canvas aria-checked:text-ink aria-checked:shadow-xs dark:aria-checked:bg-line-strong"
          >
            {text}
          </RadioGroup.Item>
        </InPalette>
      ))}
    </RadioGroup.Root>
  );
}
