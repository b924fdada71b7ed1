import { ChevronDown, Globe, Plus, X } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { IconButton } from "../ui/icon-button";
import { MENU } from "../ui/menu-class";
import { usePlace } from "./place";
import { closeLabelOf, PAGE_ICONS, titleOf, useDetach, usePages } from "./use-pages";

export function PagePicker({ pageId }: { pageId: string }): ReactNode {
  const { show } = usePlace();
  const { data, refetch } = usePages();
  const detach = useDetach();
  const pages = data?.pages ?? [];
  const current = pages.find(({ page_id }) => page_id === pageId);
  const title = current ? titleOf(current) : "Pages";
  const closeLabel = current ? closeLabelOf(current, current.ide_id ? title : "the page") : "Close the page";

  const close = (): void => {
    show(null);
    detach(pageId);
  };
  useCommands([
    {
      id: "inspector.open",
      group: "Actions",
      label: "Inspect another page…",
      icon: Plus,
      run: () => show(null),
    },
    ...(current
      ? [{ id: "inspector.close", group: "Actions", label: closeLabel, icon: X, run: close } as const]
      : []),
  ]);

  return (
    <>
      <DropdownMenu.Root modal={false} onOpenChange={(open) => open && void refetch()}>
        <DropdownMenu.Trigger asChild>
          <Button
            icon={current ? PAGE_ICONS[current.kind] : Globe}
            aria-label={`Page: ${title}`}
            className="ml-2 max-w-80 min-w-0 shrink! sm:min-w-52"
          >
            <span className="grow truncate text-left">{title}</span>
            {pages.length > 1 && <span className="text-xs text-muted">+{pages.length - 1}</span>}
            <ChevronDown className="text-muted" />
          </Button>
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content align="end" sideOffset={4} collisionPadding={8} className={MENU.content}>
            <DropdownMenu.RadioGroup value={pageId} onValueChange={(id) => show(id)}>
              {pages.map((page) => {
                const Icon = PAGE_ICONS[page.kind];
                return (
                  <DropdownMenu.RadioItem
                    key={page.page_id}
                    value={page.page_id}
                    className={`group ${MENU.item}`}
                  >
                    <Icon />
                    <span className="min-w-0">
                      <span className="block truncate font-medium group-aria-checked:text-accent">
                        {titleOf(page)}
                      </span>
                      <span className="block truncate text-xs text-muted">{page.url}</span>
                    </span>
                  </DropdownMenu.RadioItem>
                );
              })}
            </DropdownMenu.RadioGroup>
            {pages.length > 0 && <DropdownMenu.Separator className={MENU.separator} />}
            <DropdownMenu.Item onSelect={() => show(null)} className={MENU.item}>
              <Plus />
              Inspect another page…
            </DropdownMenu.Item>
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      <IconButton icon={X} label={closeLabel} disabled={!current} onClick={close} />
    </>
  );
}
