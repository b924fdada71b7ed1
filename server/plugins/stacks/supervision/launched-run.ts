import { PortholeError } from "../../../kernel/errors";
import { isBetweenRuns } from "./conditions";
import type { Service } from "./service";

const PATIENCE_MS = 50_000;

/** The id of the run that a service which has just been started gets. `title` names the service in an error. */
export async function launchedRunId(service: Service, title: string): Promise<string> {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  while (service.record.progress === "none" && !isBetweenRuns(service.record) && !patience.aborted)
    await service.changed(patience).catch(() => {});

  const { runId, progress, state, reason = "" } = service.record;
  if (runId && progress !== "none") return runId;
  throw new PortholeError("conflict", `${title} is ${state}, and has no new run. ${reason}`);
}
