"use client";

import { MousePointerClick } from "lucide-react";
import { Slot } from "radix-ui";
import {
  type ButtonHTMLAttributes,
  Children,
  createContext,
  isValidElement,
  type ReactElement,
  type ReactNode,
  use,
  useId,
  useRef,
  useState,
} from "react";
import { type Command, useCommands } from "./commands";

const MAX_LABEL_LENGTH = 200;

const LayerContext = createContext<number | undefined>(undefined);
const PartContext = createContext<string | undefined>(undefined);
let layersOpened = 0;

/** The view, or a dialog over it. The palette offers the controls of the newest layer, and none outside one. */
export function PaletteLayer({ children }: { children: ReactNode }): ReactNode {
  const [layer] = useState(() => ++layersOpened);
  return (
    <LayerContext value={layer}>
      <PartContext value={undefined}>{children}</PartContext>
    </LayerContext>
  );
}

/** Says which row or part the controls inside belong to, where their own labels do not. */
export function PalettePart({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return <PartContext value={name}>{children}</PartContext>;
}

export function NotInPalette({ children }: { children: ReactNode }): ReactNode {
  return <LayerContext value={undefined}>{children}</LayerContext>;
}

interface InPaletteProps {
  /** By default the control's `aria-label`, or else its text. With an empty one it is not offered. */
  label?: string;
  children: ReactElement<ButtonHTMLAttributes<HTMLElement>>;
}

/** Declares a command that presses the control inside it, so whatever that asks first is still asked. */
export function InPalette({ label: given, children }: InPaletteProps): ReactNode {
  const { props } = children;
  const layer = use(LayerContext);
  const element = useRef<HTMLElement>(null);
  const label = (given ?? props["aria-label"] ?? textOf(props.children)).trim().slice(0, MAX_LABEL_LENGTH);
  const command: Command = {
    id: `control:${useId()}`,
    group: "On this page",
    label,
    detail: use(PartContext),
    icon: MousePointerClick,
    layer,
    isShown: () => element.current?.checkVisibility({ visibilityProperty: true }) ?? false,
    run() {
      element.current?.focus();
      // A menu opens on a key or a pointer's press, and not on a click.
      if (props["aria-haspopup"] !== "menu") element.current?.click();
      else element.current?.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    },
  };
  const isOffered = layer !== undefined && label !== "" && !props.disabled && !props["aria-disabled"];
  useCommands(isOffered ? [command] : []);
  return <Slot.Root ref={element}>{children}</Slot.Root>;
}

function textOf(node: ReactNode): string {
  const texts = Children.map(node, (child) => {
    if (isValidElement<{ children?: ReactNode }>(child)) return ` ${textOf(child.props.children)} `;
    return typeof child === "string" || typeof child === "number" ? String(child) : "";
  });
  return (texts ?? []).join("").replaceAll(/\s+/g, " ");
}
