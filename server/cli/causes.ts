import { hasCrashed } from "../../shared/service-states";
import { unlessNotFound } from "../kernel/errors";
import type { LikelyCause } from "../plugins/logs/schemas";
import type { ServiceInfo, StackInfo } from "../plugins/stacks/schemas";
import type { Client } from "./client";
import { asPlainText } from "./print";

export interface ExplainedStack extends StackInfo {
  services: (ServiceInfo & { likely_cause?: LikelyCause })[];
}

/** Adds to each failing service what its output gives as the cause. */
export async function withCauses(client: Client, stack: StackInfo): Promise<ExplainedStack> {
  const services: ExplainedStack["services"] = [];
  for (const service of stack.services) {
    const process_id = hasCrashed(service) ? service.process_id : undefined;
    const cause = process_id && (await client.call("log_get_cause", { process_id }).catch(unlessNotFound));
    services.push({ ...service, ...cause });
  }
  return { ...stack, services };
}

export function printCauses({ services }: ExplainedStack): void {
  for (const { name, likely_cause: cause } of services)
    if (cause) console.log(asPlainText(`Likely cause in ${name}: ${cause.message}`));
}
