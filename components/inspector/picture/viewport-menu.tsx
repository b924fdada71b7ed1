import { useMutation } from "@tanstack/react-query";
import { ChevronDown, Laptop, Monitor, Moon, Smartphone, Sun, Tablet } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { useClient } from "../../api/provider";
import { Button } from "../../ui/button";
import { MENU } from "../../ui/menu-class";
import type { LiveFrame } from "../use-live-page";
import { has, showError } from "../use-pages";

const SIZES = [
  { label: "Phone", icon: Smartphone, width: 390, height: 844 },
  { label: "Tablet", icon: Tablet, width: 820, height: 1180 },
  { label: "Laptop", icon: Laptop, width: 1280, height: 800 },
  { label: "Desktop", icon: Monitor, width: 1920, height: 1080 },
];
const SCHEMES = [
  { label: "Light", icon: Sun, color_scheme: "light" },
  { label: "Dark", icon: Moon, color_scheme: "dark" },
] as const;

export function ViewportMenu({ frame: { page, ...viewport } }: { frame: LiveFrame }): ReactNode {
  const { page_id } = page;
  const schemes = has(page, "color_scheme") ? SCHEMES : [];
  const { mutate } = useMutation(useClient().tools.ui_resize.mutationOptions({ onError: showError }));
  const current = { width: Math.round(viewport.width), height: Math.round(viewport.height) };
  const size = `${current.width} × ${current.height}`;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button variant="ghost" aria-label={`Viewport: ${size}`} className="text-xs tabular-nums">
          {size}
          <ChevronDown />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} collisionPadding={8} className={MENU.content}>
          {SIZES.map(({ label, icon: Icon, width, height }) => (
            <DropdownMenu.Item
              key={label}
              onSelect={() => mutate({ page_id, width, height })}
              className={MENU.item}
            >
              <Icon />
              {label}{" "}
              <span className="ml-auto text-xs text-muted tabular-nums">
                {width} × {height}
              </span>
            </DropdownMenu.Item>
          ))}
          {schemes.length > 0 && <DropdownMenu.Separator className={MENU.separator} />}
          {schemes.map(({ label, icon: Icon, color_scheme }) => (
            <DropdownMenu.Item
              key={label}
              onSelect={() => mutate({ page_id, ...current, color_scheme })}
              className={MENU.item}
            >
              <Icon />
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
