import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "./button";
import { Tooltip } from "./tooltip";

interface IconButtonProps extends Omit<ComponentProps<typeof Button>, "children"> {
  icon: LucideIcon;
  /** Both the accessible name and the tooltip. */
  label: string;
  shortcut?: string;
}

export function IconButton({ label, shortcut, ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label} shortcut={shortcut}>
      <Button variant="icon" aria-label={label} {...rest} />
    </Tooltip>
  );
}
