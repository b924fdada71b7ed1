import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ConnectView } from "@/components/connect/connect-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Connect" };

export default function ConnectPage(): ReactNode {
  return (
    <CurrentView path="/connect">
      <ConnectView />
    </CurrentView>
  );
}
