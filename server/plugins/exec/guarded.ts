import { z } from "zod";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import { type ApprovalContent, approvalsPlugin } from "../approvals/plugin";
import type { Services } from "../services";
import { type Language, requireEnabled, requireNoneDenied } from "./guards";
import { MAX_STDOUT_LENGTH } from "./protocol";
import { execSettings } from "./settings";

const output = z.object({
  ok: z.boolean(),
  result: z.unknown().describe("The last expression, or null."),
  stdout: z.string(),
  error: z.string().optional(),
  duration_ms: z.int(),
  warnings: z.array(z.string()),
});

/** What every tool that runs code has. `wholeFields` puts all of the code in the audit trail. */
export const CODE_TOOL = {
  toolset: "exec",
  effect: "write",
  role: "operator",
  openWorld: true,
  wholeFields: ["code"],
  output,
} as const;

export const codeIn = (contentMediaType: string) => z.string().min(1).max(100_000).meta({ contentMediaType });
export const timeoutMs = z.int().min(1).default(30_000);

export interface Job {
  /** "Always allow" holds for this tool alone. */
  tool: string;
  language: Language;
  code: string;
  timeout_ms: number;
  /** What the person is asked: the words after "wants to", and what is shown beside the code. */
  request(): { wish: string; details: ApprovalContent[] };
  /** It must give up after `limitMs`. */
  run(limitMs: number): Promise<Outcome>;
}

export interface Outcome {
  result?: unknown;
  error?: string;
  stdout: string;
  warnings?: string[];
}

/** The one way in for code of any language. */
export class Guards {
  readonly #tools = new Set<string>();

  constructor(private readonly plugin: PluginContext<Services>) {}

  async run(job: Job, call: CallContext): Promise<z.output<typeof output>> {
    const { tool, code, timeout_ms } = job;
    requireEnabled(this.#settings);
    requireNoneDenied(this.#settings, code, "The script", job.language);
    const { wish, details } = job.request();
    const content = [{ kind: "code" as const, label: "Script", text: code }, ...details];
    this.#tools.add(tool);
    await this.plugin
      .use(approvalsPlugin)
      .require({ tool, title: `${call.caller.name} wants to ${wish}`, content }, call);
    // An admin may have answered the request by turning scripts off.
    requireEnabled(this.#settings);

    const limitMs = Math.min(timeout_ms, this.#settings.max_timeout_ms);
    const startedAt = performance.now();
    const { result = null, error, stdout, warnings = [] } = await job.run(limitMs);
    const ownWarnings = [
      limitMs < timeout_ms && `The timeout was lowered to exec.max_timeout_ms, which is ${limitMs}.`,
      stdout.length > MAX_STDOUT_LENGTH && `Only the first ${MAX_STDOUT_LENGTH} characters printed are kept.`,
    ];
    return {
      ok: error === undefined,
      result,
      stdout: stdout.slice(0, MAX_STDOUT_LENGTH),
      error,
      duration_ms: Math.round(performance.now() - startedAt),
      warnings: [...ownWarnings.filter((warning) => warning !== false), ...warnings],
    };
  }

  /** Turning scripts off takes back every "Always allow". */
  onSettingsChanged(): void {
    if (this.#settings.enabled) return;
    for (const tool of this.#tools) this.plugin.use(approvalsPlugin).forgetAlways(tool);
  }

  get #settings() {
    return this.plugin.services.config.of(execSettings).exec;
  }
}
