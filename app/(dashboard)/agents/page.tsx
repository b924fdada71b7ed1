import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AgentsView } from "@/components/agents/agents-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Agents" };

export default function AgentsPage(): ReactNode {
  return (
    <CurrentView path="/agents">
      <AgentsView />
    </CurrentView>
  );
}
