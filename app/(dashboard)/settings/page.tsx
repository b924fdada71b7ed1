import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SettingsView } from "@/components/settings/settings-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Settings" };

export default function SettingsPage(): ReactNode {
  return (
    <CurrentView path="/settings">
      <SettingsView />
    </CurrentView>
  );
}
