import { once } from "node:events";
import { get as getHttp, type IncomingMessage } from "node:http";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../../kernel/errors";
import type { ExtensionPoint } from "../../../kernel/extensions";
import { renderText } from "../../../output/text";
import { isThisBox } from "../../../system/addresses";
import type { ExecCheck, HttpCheck, Probe } from "../definition";
import { runBriefly } from "./brief-command";

const MAX_SHOWN_OUTPUT = 500;
const MAX_REDIRECTS = 10;

export interface ProbeSetting {
  shell?: string[];
  /** The service's own directory. */
  profileDirectory: string;
  environment: Record<string, string>;
  timeoutSeconds: number;
  signal: AbortSignal;
}

export interface ProbeKind<Check extends Probe["check"] = Probe["check"]> {
  kind: Check["kind"];
  /** Resolves with what went wrong, or with nothing if the check passed. */
  run(check: Check, setting: ProbeSetting): Promise<string | undefined>;
}

export const probesPoint: ExtensionPoint<ProbeKind> = {
  id: "porthole.probes",
  description: "Ways to check whether a service is ready or alive.",
  nameOf: (probe) => probe.kind,
};

export const execProbe: ProbeKind<ExecCheck> = {
  kind: "exec",
  async run({ script, directory }, { signal, ...setting }) {
    const { failure, output } = await runBriefly({ script, directory, ...setting }, signal);
    return failure && withOutput(failure, output);
  },
};

export const httpProbe: ProbeKind<HttpCheck> = {
  kind: "http",
  async run(check, { timeoutSeconds, signal: cancelled }) {
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    try {
      const response = await request(check, AbortSignal.any([timeout, cancelled]));
      const [body = ""] = response.statusCode === check.status ? [] : await response.take(1).toArray();
      response.destroy();
      return response.statusCode === check.status
        ? undefined
        : withOutput(`got status ${response.statusCode}, not ${check.status}`, String(body));
    } catch (error) {
      if (timeout.aborted) return `got no answer within ${timeoutSeconds} s`;
      return `got no answer (${(error as NodeJS.ErrnoException).code ?? messageOf(error)})`;
    }
  },
};

/** Not `fetch`, which refuses some ports and a Host header. */
async function request({ url, headers, status }: HttpCheck, signal: AbortSignal): Promise<IncomingMessage> {
  let target = new URL(url);
  for (let redirects = 0; ; redirects += 1) {
    const get = target.protocol === "https:" ? (await import("node:https")).get : getHttp;
    const options = {
      headers: target.origin === new URL(url).origin ? headers : {},
      // A dev server signs its own certificate, and nobody can come between two programs on one box.
      rejectUnauthorized: !isThisBox(target.hostname),
      signal,
      agent: false,
    };
    const [response] = (await once(
      get(target, options).on("error", () => {}),
      "response",
    )) as [IncomingMessage];
    const {
      statusCode = 0,
      headers: { location },
    } = response;
    if (
      statusCode === status ||
      Math.floor(statusCode / 100) !== 3 ||
      !location ||
      redirects === MAX_REDIRECTS
    )
      return response;
    response.destroy();
    target = new URL(location, target);
  }
}

function withOutput(failure: string, output: string): string {
  const shown = renderText(output).trim().slice(-MAX_SHOWN_OUTPUT);
  return shown ? `${failure}: ${shown}` : failure;
}

export interface ProbeResult {
  failure?: string;
  /** How many have failed in a row. */
  failures: number;
}

/** Makes a check once, and resolves with what went wrong. */
export type Attempt = () => Promise<string | undefined>;

export function attemptOf(
  probe: Probe,
  kinds: ProbeKind[],
  setting: Omit<ProbeSetting, "timeoutSeconds">,
): Attempt {
  const kind = kinds.find((candidate) => candidate.kind === probe.check.kind);
  if (!kind) throw new Error(`No plugin gives probes of the kind ${probe.check.kind}.`);
  return () => kind.run(probe.check, { ...setting, timeoutSeconds: probe.timeoutSeconds });
}

/** Each call waits until the probe's next check is due, and makes it. */
export function pacedChecks(
  probe: Probe,
  attempt: Attempt,
  startTime: number,
  signal: AbortSignal,
): () => Promise<ProbeResult> {
  const ageMs = Math.max(0, Date.now() - startTime);
  let dueAt = performance.now() + probe.initialDelaySeconds * 1000 - ageMs;
  let failures = 0;
  return async () => {
    await setTimeout(Math.max(0, dueAt - performance.now()), undefined, { signal });
    dueAt = performance.now() + probe.periodSeconds * 1000;
    const failure = await attempt();
    signal.throwIfAborted();
    failures = failure === undefined ? 0 : failures + 1;
    return { failure, failures };
  };
}
