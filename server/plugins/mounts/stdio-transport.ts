import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { type JSONRPCMessage, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import pTimeout from "p-timeout";
import { isObject } from "../../../shared/json";
import { newId } from "../../kernel/ids";
import { RUN_TAG } from "../../system/marks";
import { isStartFailure, whyNotStarted } from "../../system/start-failure";
import { endTagged } from "../../system/sweep";
import { linesOf } from "./lines";
import { readMessage } from "./repair";

const EXIT_GRACE_MS = 500;
const STOP_GRACE_MS = 1000;

interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

/**
 * The SDK's own transport ends the program over one large answer. It also ends only the program that it started, which
 * is often a wrapper such as npx, where this ends the whole tree.
 */
export class StdioTransport implements Transport {
  onclose?: Transport["onclose"];
  onmessage?: Transport["onmessage"];
  readonly #tag = newId();
  #child?: ChildProcessWithoutNullStreams;
  #exited: Promise<unknown> = Promise.resolve();
  #closing?: Promise<void>;

  constructor(
    private readonly program: Program,
    private readonly onStderr: (text: string) => void,
  ) {}

  async start(): Promise<void> {
    if (this.#closing) throw new Error("The mount was closed.");
    const child = await this.#spawn();
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", this.onStderr);
    // Its output does not end with it if a program that it started, such as a browser, still holds the pipe.
    const gone = this.#exited.then(() => setTimeout(EXIT_GRACE_MS, undefined, { ref: false }));
    void Promise.race([this.#read(child).catch(() => {}), gone]).then(() => this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  /** The SDK also closes after a failed handshake, without waiting. Every caller waits for the same end. */
  close(): Promise<void> {
    return (this.#closing ??= this.#end());
  }

  async #spawn(): Promise<ChildProcessWithoutNullStreams> {
    const { command, args, env, cwd } = this.program;
    const variables: Record<string, string> = { ...getDefaultEnvironment(), ...env, [RUN_TAG]: this.#tag };
    try {
      const child = spawn(command, args, { cwd, env: variables as NodeJS.ProcessEnv });
      this.#child = child;
      this.#exited = once(child, "exit").catch(() => {});
      await once(child, "spawn");
      return child;
    } catch (error) {
      if (!isStartFailure(error)) throw error;
      throw new Error(whyNotStarted({ program: command, directory: cwd, path: variables.PATH }, error));
    }
  }

  async #read({ stdout }: ChildProcessWithoutNullStreams): Promise<void> {
    for await (const line of linesOf(stdout)) {
      // Other lines, such as a banner, are passed over. The SDK checks the rest of a message's form.
      for (const message of [readMessage(line)].flat())
        if (isObject(message) && message.jsonrpc) this.onmessage?.(message as JSONRPCMessage);
    }
  }

  /** In the protocol's order: the end of its input, SIGTERM, and SIGKILL. */
  async #end(): Promise<void> {
    this.#child?.stdin.end();
    await pTimeout(this.#exited, { milliseconds: EXIT_GRACE_MS, message: false });
    await endTagged(this.#tag, STOP_GRACE_MS);
    // One that has cleared its environment has no tag.
    this.#child?.kill("SIGKILL");
    this.onclose?.();
  }
}
