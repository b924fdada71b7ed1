import type { ReactNode } from "react";
import { useMay } from "../../api/caller";
import { DevicesSection } from "./devices-section";
import { WebhooksSection } from "./webhooks-section";

export function AlertsSection(): ReactNode {
  const may = useMay();
  return (
    <div className="flex flex-col gap-10">
      <DevicesSection />
      {may("alert_list_webhooks") && <WebhooksSection />}
    </div>
  );
}
