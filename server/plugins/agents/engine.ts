/** What passes between a chat and whatever answers in it. */
import type { ExtensionPoint } from "../../kernel/extensions";
import type { CallContext } from "../../kernel/tool";
import type { ApprovalRequest, Decision } from "../approvals/plugin";
import type { ChatFiles } from "./files";
import type { ChatControls, EngineInfo, ImageData, SessionHealth, TimelineItem } from "./schemas";
import type { Timeline } from "./timeline";

export interface Message {
  /** Empty if the message has only images. */
  text: string;
  /** Absolute paths. */
  mentions: string[];
  /** Its place in the timeline, where it already is. */
  index: number;
}

export interface Question extends Pick<ApprovalRequest, "tool" | "title" | "content" | "options"> {
  /** Asked even in a chat that approves by itself. */
  needsPerson?: boolean;
}

export interface ChatHost {
  id: string;
  directory: string;
  timeline: Timeline;
  files: ChatFiles;
  /** The images of a user's message. */
  imagesOf(item: TimelineItem): Promise<ImageData[]>;
  /** The agent's token, which ends with the session. */
  token: string;
  /** The context of a call that the agent makes. */
  callContext(signal: AbortSignal): CallContext;
  /** Ends as a no when the turn is cancelled. */
  ask(question: Question, signal?: AbortSignal): Promise<Decision>;
  offer(controls: ChatControls): void;
  /** The options as the chat last showed them. They outlast the session. */
  readonly options: NonNullable<ChatControls["options"]>;
  /** The engine's own id for the conversation. It is stored, and forgotten at a switch of engines. */
  conversationId: string | undefined;
  /** Says whether the engine can be reached. */
  report(status: EngineInfo["status"], problem?: string): void;
  /** Tells the audit trail of a change that the agent made without a tool call. */
  audit(action: string, details: Record<string, unknown>): void;
}

/** A failure whose message is for the chat, with what the engine printed. */
export class EngineError extends Error {
  constructor(
    message: string,
    readonly output?: string,
  ) {
    super(message);
  }
}

/** One chat's use of an engine. It connects when it first needs to, and again after a failure. */
export interface EngineSession {
  /** Resolves when the turn is over, which an abort must bring about soon. */
  prompt(message: Message, signal: AbortSignal): Promise<void>;
  /** Asked before a message with images is accepted. Without it, every such message is. */
  takesImages?(): Promise<boolean>;
  setOption?(id: string, value: string | boolean): Promise<void>;
  authenticate?(methodId: string, signal: AbortSignal): Promise<void>;
  health?(): Promise<SessionHealth>;
  /** Whether it has work under way outside a turn, so that it must not be stopped as idle. */
  isBusy?(): boolean;
  /** `keepRuns` leaves the processes that it started through Porthole. */
  close(options: { keepRuns: boolean }): Promise<void>;
}

export interface Engine {
  id: string;
  name: string;
  isDefault: boolean;
  /** Why it cannot work, where that is known without trying. */
  problem?: string;
  /** A session is replaced when these change. */
  settings: unknown;
  open(host: ChatHost): Promise<EngineSession>;
  /** Resolves with what answered, or throws an `EngineError`. */
  test(signal: AbortSignal): Promise<string>;
}

export interface EngineSource {
  kind: EngineInfo["kind"];
  engines(): Engine[];
  /** As an engine's `test`, for settings of this kind that are not stored. */
  testSettings(settings: object, signal: AbortSignal): Promise<string>;
}

export const engineSourcesPoint: ExtensionPoint<EngineSource> = {
  id: "porthole.agentEngines",
  description: "Kinds of engine that can answer in a chat.",
  nameOf: (source) => source.kind,
};
