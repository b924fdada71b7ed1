import { Switch as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { InPalette } from "../shell/in-palette";

interface SwitchProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Switch({ label, checked, onChange }: SwitchProps): ReactNode {
  const turnOff = label.startsWith("Enable ") ? label.replace("Enable", "Disable") : `Turn off “${label}”`;
  return (
    <InPalette label={checked ? turnOff : label}>
      <Radix.Root
        aria-label={label}
        checked={checked}
        onCheckedChange={onChange}
        className="relative h-4.5 w-8 shrink-0 cursor-pointer rounded-full bg-line-strong p-0.5 outline-offset-2 before:absolute before:-inset-2 aria-checked:bg-accent-fill"
      >
        <Radix.Thumb className="block size-3.5 rounded-full bg-on-accent shadow-xs data-[state=checked]:translate-x-3.5 motion-safe:transition-transform" />
      </Radix.Root>
    </InPalette>
  );
}
