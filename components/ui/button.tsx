import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { buttonClass, type ButtonVariant } from "./button-class";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: ButtonVariant;
  icon?: LucideIcon;
  /** Each click of a quick series counts, as for zooming. Otherwise a double click acts once. */
  repeats?: boolean;
}

export function Button({
  variant = "secondary",
  icon: Icon,
  repeats = false,
  onClick,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  const click = (event: MouseEvent<HTMLButtonElement>): void => {
    // Without its default, the click does not submit a form either.
    if (event.detail > 1 && !repeats) event.preventDefault();
    else onClick?.(event);
  };
  return (
    <button type="button" onClick={click} className={clsx(buttonClass(variant), className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}
