import { messageOf, PortholeError } from "../../kernel/errors";
import { type Engine, EngineError, type EngineSource } from "./engine";
import type { EngineInfo, EngineTest } from "./schemas";

type Report = Pick<EngineInfo, "status" | "problem">;

/** The best news of an engine is the one to show. */
const STATUS_ORDER: EngineInfo["status"][] = ["connected", "connecting", "error", "disconnected"];

/** The configured engines, with what their sessions and tests have said of them. */
export class Engines {
  /** By engine, and then by the chat or the test that reported. */
  readonly #reports = new Map<string, Map<string, Report>>();

  constructor(
    private readonly sources: () => EngineSource[],
    private readonly onChange: () => void,
  ) {}

  get(id: string): Engine {
    const all = this.sources().flatMap((source) => source.engines());
    const engine = all.find((candidate) => candidate.id === id);
    if (engine) return engine;
    const known =
      all.length > 0
        ? `There are ${all.map((other) => other.id).join(", ")}.`
        : "An admin can add one under Agents.";
    throw new PortholeError("not_found", `No engine ${JSON.stringify(id)} is configured. ${known}`);
  }

  /** Models first, then agents. */
  list(): EngineInfo[] {
    const sources = this.sources().toSorted((a, b) => b.kind.localeCompare(a.kind));
    const all = sources.flatMap((source) =>
      source.engines().map((engine) => ({ kind: source.kind, engine })),
    );
    const chosen = all.findLast(({ engine }) => engine.isDefault) ?? all[0];
    return all.map(({ kind, engine: { id, name, problem } }) => {
      const reports = [...(this.#reports.get(id)?.values() ?? [])];
      const [best] = STATUS_ORDER.flatMap(
        (status) => reports.findLast((report) => report.status === status) ?? [],
      );
      const report: Report = problem ? { status: "error", problem } : (best ?? { status: "disconnected" });
      return { engine_id: id, kind, name, ...report, default: id === chosen?.engine.id };
    });
  }

  report(id: string, reporter: string, report: Report): void {
    const reports = this.#reports.get(id) ?? new Map<string, Report>();
    this.#reports.set(id, reports);
    // A success makes older failures stale.
    for (const [other, { status }] of reports)
      if (status === "error" && report.status === "connected") reports.delete(other);
    if (report.status === "disconnected") reports.delete(reporter);
    else reports.set(reporter, report);
    this.onChange();
  }

  async test(id: string, signal: AbortSignal): Promise<EngineTest> {
    const engine = this.get(id);
    this.report(id, "test", { status: "connecting" });
    const outcome = await outcomeOf(engine.test(signal));
    this.report(
      id,
      "test",
      outcome.success ? { status: "connected" } : { status: "error", problem: outcome.message },
    );
    return outcome;
  }

  /** Tests settings that are not stored, so no engine's status changes. */
  async testSettings(kind: EngineInfo["kind"], settings: object, signal: AbortSignal): Promise<EngineTest> {
    const source = this.sources().find((candidate) => candidate.kind === kind);
    if (!source) throw new PortholeError("unavailable", `Engines of the kind ${kind} are not available.`);
    return outcomeOf(source.testSettings(settings, signal));
  }

  /** After a change of settings, an earlier test says nothing. */
  forgetTests(): void {
    for (const reports of this.#reports.values()) reports.delete("test");
    this.onChange();
  }
}

async function outcomeOf(test: Promise<string>): Promise<EngineTest> {
  try {
    return { success: true, message: await test };
  } catch (error) {
    const stderr = error instanceof EngineError ? error.output : undefined;
    return { success: false, message: messageOf(error), stderr };
  }
}
