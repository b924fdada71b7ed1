import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ViewsView } from "@/components/views/views-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Views" };

export default function ViewsPage(): ReactNode {
  return (
    <CurrentView path="/views">
      <ViewsView />
    </CurrentView>
  );
}
