import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ToolsView } from "@/components/tools/tools-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Tools" };

export default function ToolsPage(): ReactNode {
  return (
    <CurrentView path="/tools">
      <ToolsView />
    </CurrentView>
  );
}
