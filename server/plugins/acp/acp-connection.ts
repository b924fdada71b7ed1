import { Readable, Writable } from "node:stream";
import {
  type AgentRequestMethod,
  type AgentRequestParamsByMethod,
  type AgentRequestResponsesByMethod,
  type AnyMessage,
  type ClientApp,
  type ClientConnection,
  type InitializeResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import pTimeout, { TimeoutError } from "p-timeout";
import { messageOf } from "../../kernel/errors";
import { VERSION } from "../../store/installation";
import { type AcpAgentSettings, EngineError } from "../agents/plugin";
import { type AgentPlace, AgentProcess } from "./agent-process";
import type { Trace } from "./trace";

const AUTH_REQUIRED = -32000;
const MAX_SHOWN_STDERR = 4000;

export const CLIENT_CAPABILITIES = {
  fs: { readTextFile: true, writeTextFile: true },
  terminal: true,
  auth: { terminal: true },
  session: { configOptions: { boolean: {} } },
  // Without this, Claude Code sends a command's output only at its end, and no exit code.
  _meta: { terminal_output_delta: true },
};

/** The agent answered, with an error. It can still be used. */
export class AgentRefusal extends EngineError {
  needsSignIn = false;
}

export interface AcpConnectionOptions {
  name: string;
  settings: AcpAgentSettings;
  place: AgentPlace;
  app: ClientApp;
  trace: Trace;
  /** For each request but a prompt and a sign-in, which take as long as they take. */
  patienceSeconds: number;
}

/** The protocol with one run of an agent's program. */
export class AcpConnection {
  readonly process: AgentProcess;
  info: InitializeResponse = { protocolVersion: PROTOCOL_VERSION };
  isClosed = false;
  readonly #rpc: ClientConnection;

  constructor(private readonly options: AcpConnectionOptions) {
    const { settings, place, app, trace } = options;
    this.process = new AgentProcess(settings, place, (text) => trace.addStderr(text));
    const { stdin, stdout } = this.process.child;
    const wire = ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>);
    const outgoing = trace.tap<AnyMessage>("sent");
    outgoing.readable.pipeTo(wire.writable).catch(() => {});
    this.#rpc = app.connect({
      writable: outgoing.writable,
      readable: wire.readable.pipeThrough(trace.tap("received")),
    });
    void Promise.race([this.process.ended, this.#rpc.closed]).finally(() => this.close());
  }

  async initialize(): Promise<void> {
    const clientInfo = { name: "porthole", title: "Porthole", version: VERSION };
    this.info = await this.request("initialize", {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: CLIENT_CAPABILITIES,
      clientInfo,
    });
    if (this.info.protocolVersion === PROTOCOL_VERSION) return;
    throw new EngineError(
      `${this.options.name} speaks version ${this.info.protocolVersion} of ACP, and Porthole speaks ${PROTOCOL_VERSION}.`,
    );
  }

  /** Throws an `EngineError`. Unless it is an `AgentRefusal`, the agent has been ended. */
  async request<Method extends AgentRequestMethod>(
    method: Method,
    params: AgentRequestParamsByMethod[Method],
  ): Promise<AgentRequestResponsesByMethod[Method]> {
    const { name, patienceSeconds, trace } = this.options;
    const isUnlimited = method === "session/prompt" || method === "authenticate";
    const milliseconds = isUnlimited ? Infinity : patienceSeconds * 1000;
    try {
      return await pTimeout(this.#rpc.agent.request(method, params), { milliseconds });
    } catch (error) {
      if (error instanceof RequestError && !this.isClosed) throw refusalOf(name, error, trace);
      await this.close();
      const ending = await this.process.ended;
      const what =
        error instanceof TimeoutError
          ? `did not answer ${method} within ${patienceSeconds} s. It may be waiting for a sign-in`
          : ending;
      throw new EngineError(`${name} ${what}.`, trace.stderr.slice(-MAX_SHOWN_STDERR) || undefined);
    }
  }

  cancel(sessionId: string): void {
    this.#rpc.agent.notify("session/cancel", { sessionId }).catch(() => {});
  }

  close(): Promise<void> {
    this.isClosed = true;
    this.#rpc.close();
    return this.process.stop();
  }
}

function refusalOf(name: string, error: RequestError, trace: Trace): AgentRefusal {
  const details = error.data === undefined ? undefined : JSON.stringify(error.data, undefined, 2);
  const needsSignIn = error.code === AUTH_REQUIRED;
  const text = `${name} ${needsSignIn ? "needs a sign-in" : "reported an error"}: ${messageOf(error)}`;
  return Object.assign(
    new AgentRefusal(trace.withoutSecrets(text), details && trace.withoutSecrets(details)),
    { needsSignIn },
  );
}
