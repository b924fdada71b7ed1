import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ProcessesView } from "@/components/processes/processes-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Processes" };

export default function ProcessesPage(): ReactNode {
  return (
    <CurrentView path="/processes">
      <ProcessesView />
    </CurrentView>
  );
}
