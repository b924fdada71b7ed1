import { AppWindow, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { Button } from "../ui/button";
import { EmptyState } from "../ui/states";
import { OWN_IDE, toIde, usePlace } from "./place";

/** Stands in for an IDE that is not listed. `last` is how it was, if this page has seen it. */
export function Gone({ last, ides }: { last?: IdeInfo; ides: IdeInfo[] }): ReactNode {
  const { go } = usePlace();
  const leave = <Button onClick={() => go(toIde(OWN_IDE))}>Explore Porthole</Button>;
  if (!last?.window) {
    return (
      <EmptyState
        icon={SearchX}
        title="No such IDE"
        description="It was removed, uninstalled or detached, it has ended, or the link is from another box."
      >
        {leave}
      </EmptyState>
    );
  }
  const successor = ides.find(
    ({ window, install_ide_id }) =>
      install_ide_id === last.install_ide_id && String(window?.folders) === String(last.window?.folders),
  );
  return (
    <EmptyState
      icon={AppWindow}
      title={`The window “${last.name}” has gone`}
      description={
        successor
          ? "It was closed or reloaded. Another window has the same workspace open."
          : "It was closed or detached, or has lost its connection. If you open it again, it will be offered here."
      }
    >
      {successor ? (
        <Button variant="primary" onClick={() => go({ ide: successor.ide_id })}>
          Show that window
        </Button>
      ) : (
        leave
      )}
    </EmptyState>
  );
}
