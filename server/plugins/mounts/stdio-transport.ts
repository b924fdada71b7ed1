import { StdioClientTransport, type StdioServerParameters } from "@modelcontextprotocol/client/stdio";
import { newId } from "../../kernel/ids";
import { RUN_TAG } from "../../system/marks";
import { endTagged } from "../../system/sweep";

const STOP_GRACE_MS = 1000;

/** The SDK ends only the program that it started, which is often a wrapper such as npx. This ends its tree. */
export class TreeStdioTransport extends StdioClientTransport {
  readonly #tag: string;
  #closing?: Promise<void>;

  constructor(parameters: StdioServerParameters) {
    const tag = newId();
    super({ ...parameters, env: { ...parameters.env, [RUN_TAG]: tag } });
    this.#tag = tag;
  }

  /** The SDK also closes after a failed handshake, without waiting. Every caller waits for the same end. */
  override async close(): Promise<void> {
    this.#closing ??= Promise.all([super.close(), endTagged(this.#tag, STOP_GRACE_MS)]).then(() => {});
    await this.#closing;
  }
}
