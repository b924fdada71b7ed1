import type { ManagedBy } from "../../processes/plugin";
import type { ServiceStanding, StacksApi } from "../../stacks/plugin";
import type { Alerts } from "../alerts";
import { aboutRun } from "../links";
import type { Notes } from "../notes";
import type { AlertDraft } from "../schemas";
import { nameWithin } from "../wording";

/** This many failures without a recovery are a crash loop. */
const LOOP_FAILURES = 3;
/** How long a service must be up to have recovered. */
const STEADY_MS = 10_000;
/** One that failed sooner than this is likely to fail at the same point again, so it must get well past that. */
const SHORT_RUN_MS = 60_000;
const OUTLAST = 1.25;
/** A failure this soon after a recovery shows that the recovery was none. */
const RELAPSE_MS = 10 * 60_000;

interface Incident {
  managedBy: ManagedBy;
  name: string;
  failures: number;
  steadyMs: number;
  /** How long its latest failed run lasted. */
  lastedMs?: number;
  /** Nothing starts it again but a person. It is kept so that its recovery is told. */
  isDown?: boolean;
  /** It is over, and is kept only to know a relapse. */
  recoveredTime?: number;
}

/** What is told of something that is started again and again: its first failure, a loop, and how that ended. */
export class Incidents {
  readonly #incidents: Notes<Incident>;
  /** By service, the run whose failing liveness probe has been noticed. */
  readonly #unhealthy: Notes<string>;
  readonly #upSince = new Map<string, { runId?: string; time: number }>();

  constructor(
    private readonly alerts: Alerts,
    private readonly stacks: StacksApi,
  ) {
    this.#incidents = alerts.notes("incident");
    this.#unhealthy = alerts.notes("unhealthy");
  }

  onFailure(managedBy: ManagedBy, name: string, alert: AlertDraft, lastedMs: number): void {
    const key = keyOf(managedBy);
    const open = this.#open(key) ?? this.#begin(managedBy, name, lastedMs);
    const failures = open.failures + 1;
    this.#incidents.set(key, { ...open, failures, lastedMs });
    if (failures === 1) this.alerts.raise(alert);
    if (failures === LOOP_FAILURES)
      this.alerts.raise({ ...alert, type: "crash_loop", title: `${name} is in a crash loop` });
  }

  /** A failing liveness probe leaves most services running, so no run's end tells of it. */
  checkProbes(): void {
    const failing = new Map(this.stacks.unhealthyServices().map((one) => [keyOf(one.managedBy), one]));
    for (const [key] of this.#unhealthy.entries()) if (!failing.has(key)) this.#unhealthy.set(key, undefined);
    for (const [key, { managedBy, name: service, stack, runId }] of failing) {
      if (!runId || this.#unhealthy.get(key) === runId) continue;
      this.#unhealthy.set(key, runId);
      if (this.#open(key)) continue;
      const name = nameWithin(service, stack);
      this.#incidents.set(key, this.#begin(managedBy, name, 0));
      this.alerts.raise({
        type: "probe_failed",
        title: `${name} fails its liveness probe`,
        ...aboutRun(runId),
      });
    }
  }

  /** Takes each service's standing now. The function that it returns ends the incidents that those show to be over. */
  prepareReview(): () => void {
    const seen = this.#incidents
      .entries()
      .map(([key, incident]) => ({ key, incident, standing: this.stacks.standingOf(incident.managedBy) }));
    return () => {
      for (const { key, incident, standing } of seen)
        if (this.#incidents.get(key) === incident) this.#review(key, incident, standing);
    };
  }

  #open(key: string): Incident | undefined {
    const incident = this.#incidents.get(key);
    return incident?.recoveredTime === undefined && !incident?.isDown ? incident : undefined;
  }

  /** After a relapse it must last twice as long as it did, or one that fails each minute would alert each minute. */
  #begin(managedBy: ManagedBy, name: string, lastedMs: number): Incident {
    const { recoveredTime, steadyMs = 0 } = this.#incidents.get(keyOf(managedBy)) ?? {};
    const upMs = recoveredTime === undefined ? 0 : steadyMs + Date.now() - recoveredTime;
    const patienceMs = 2 * Math.min(RELAPSE_MS, upMs, lastedMs || upMs);
    return { managedBy, name, failures: 0, steadyMs: Math.max(STEADY_MS, patienceMs) };
  }

  #review(key: string, incident: Incident, standing: ServiceStanding | undefined): void {
    const { name, failures, steadyMs, lastedMs = 0, isDown, recoveredTime } = incident;
    const upMs = this.#upFor(key, recoveredTime === undefined ? standing : undefined);
    if (recoveredTime !== undefined) {
      if (Math.abs(Date.now() - recoveredTime) > RELAPSE_MS) this.#incidents.set(key, undefined);
      return;
    }
    const { phase = "stopped", runId } = standing ?? {};
    const neededMs = Math.max(steadyMs, lastedMs < SHORT_RUN_MS ? lastedMs * OUTLAST : 0);
    const link = runId ? aboutRun(runId) : { path: "/stacks" };
    if (phase === "completed" || upMs >= neededMs) {
      this.#incidents.set(key, { ...incident, recoveredTime: Date.now() });
      this.alerts.raise({ type: "recovered", title: `${name} has recovered`, ...link });
    } else if (!standing) {
      this.#incidents.set(key, undefined);
    } else if (!isDown && (phase === "failed" || phase === "stopped")) {
      this.#incidents.set(key, { ...incident, isDown: true });
      if (phase === "failed" && failures > 1)
        this.alerts.raise({
          type: "crash",
          title: `${name} failed ${failures} times, and stays down`,
          ...link,
        });
    }
  }

  #upFor(key: string, standing: ServiceStanding | undefined): number {
    const [since, now] = [this.#upSince.get(key), performance.now()];
    if (standing?.phase !== "up") this.#upSince.delete(key);
    else if (since && since.runId === standing.runId) return now - since.time;
    else this.#upSince.set(key, { runId: standing.runId, time: now });
    return 0;
  }
}

function keyOf({ id, part }: ManagedBy): string {
  return `${id} ${part}`;
}
