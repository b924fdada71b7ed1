import type { Metadata } from "next";
import type { ReactNode } from "react";
import { InspectorView } from "@/components/inspector/inspector-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Inspector" };

export default function InspectorPage(): ReactNode {
  return (
    <CurrentView path="/inspector">
      <InspectorView />
    </CurrentView>
  );
}
