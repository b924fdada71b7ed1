import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ExplorerView } from "@/components/explorer/explorer-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Explorer" };

export default function ExplorerPage(): ReactNode {
  return (
    <CurrentView path="/explorer">
      <ExplorerView />
    </CurrentView>
  );
}
