import type { Metadata } from "next";
import type { ReactNode } from "react";
import { HostsView } from "@/components/hosts/hosts-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Hosts" };

export default function HostsPage(): ReactNode {
  return (
    <CurrentView path="/hosts">
      <HostsView />
    </CurrentView>
  );
}
