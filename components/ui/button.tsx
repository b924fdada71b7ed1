import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { InPalette } from "../shell/in-palette";
import { buttonClass, type ButtonVariant } from "./button-class";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: ButtonVariant;
  icon?: LucideIcon;
  /** Each click of a quick series counts, as for zooming. Otherwise a double click acts once. */
  repeats?: boolean;
}

/** A button with no look of its own. */
export function PlainButton(props: ComponentProps<"button">): ReactNode {
  return (
    <InPalette>
      <button type="button" {...props} />
    </InPalette>
  );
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
    <PlainButton onClick={click} className={clsx(buttonClass(variant), className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </PlainButton>
  );
}
