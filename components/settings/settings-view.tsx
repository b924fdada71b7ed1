"use client";

import { Lock } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { AtFront, useClient } from "../api/provider";
import { EmptyState } from "../ui/states";
import { ViewHeader } from "../ui/view-header";
import { AccountSection } from "./account-section";
import { AlertsSection } from "./alerts/alerts-section";
import { AuditSection } from "./audit/audit-section";
import { MountsSection } from "./mounts-section";
import { PeopleSection } from "./people/people-section";
import { PluginsSection } from "./plugins-section";
import { RemoteSection } from "./remote-section";
import { ScriptsSection } from "./scripts-section";
import { SharesSection } from "./shares-section";
import { TokensSection } from "./tokens-section";
import { type SectionId, useSections } from "./sections";

// Apart from the list of sections, which the palette loads in every view.
const CONTENTS: Record<SectionId, ReactNode> = {
  account: <AccountSection />,
  alerts: <AlertsSection />,
  tokens: <TokensSection />,
  shares: <SharesSection />,
  people: <PeopleSection />,
  audit: <AuditSection />,
  remote: <RemoteSection />,
  scripts: <ScriptsSection />,
  plugins: <PluginsSection />,
  mcp: <MountsSection />,
};

export function SettingsView(): ReactNode {
  const { urls } = useClient();
  const chosenId = useSearchParams().get("section");
  // The whole query is replaced, so that one section's filters do not follow into the next.
  const choose = (id: string): void => history.pushState(null, "", urls.settingsPath(id));
  const sections = useSections();
  const current = sections.find(({ id }) => id === chosenId) ?? sections[0];

  if (!current) {
    return (
      <EmptyState
        icon={Lock}
        title="No settings for your role"
        description="Ask an admin of this box to make the change."
      />
    );
  }

  return (
    <Tabs.Root
      orientation="vertical"
      value={current.id}
      onValueChange={choose}
      className="flex h-full max-md:flex-col"
    >
      <div className="shrink-0 bg-panel max-md:border-b md:w-52 md:border-r">
        <div className="max-md:sr-only">
          <ViewHeader title="Settings" />
        </div>
        <Tabs.List aria-label="Sections" className="flex flex-wrap gap-0.5 p-1.5 md:flex-col md:pt-0">
          {sections.map(({ id, label, icon: Icon }) => (
            <Tabs.Trigger
              key={id}
              value={id}
              className="flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 hover:bg-hover aria-selected:bg-selected aria-selected:font-medium"
            >
              <Icon className="size-3.5 text-muted max-sm:hidden" />
              {label}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
      </div>
      {sections.map(({ id, atFront }) => (
        <Tabs.Content key={id} value={id} className="relative min-h-0 min-w-0 grow overflow-y-auto">
          <div className="mx-auto max-w-3xl px-4 py-6 md:py-10">
            {atFront ? <AtFront>{CONTENTS[id]}</AtFront> : CONTENTS[id]}
          </div>
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
