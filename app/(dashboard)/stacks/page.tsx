import type { Metadata } from "next";
import type { ReactNode } from "react";
import { StacksView } from "@/components/stacks/stacks-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Stacks" };

export default function StacksPage(): ReactNode {
  return (
    <CurrentView path="/stacks">
      <StacksView />
    </CurrentView>
  );
}
