import type { Caller } from "../../kernel/caller";
import type { Dispatcher } from "../../kernel/dispatcher";
import type { Approvals, Decision } from "../approvals/plugin";
import type { ChatRecord } from "./chat-row";
import type { ChatTurns } from "./chat-turns";
import type { Question } from "./engine";
import { chatResource } from "./schemas";

/** Puts an agent's questions to the people who can see its chat, unless the chat approves by itself. */
export class ChatQuestions {
  unanswered = 0;

  constructor(
    private readonly chat: {
      id: string;
      record: ChatRecord;
      turns: ChatTurns;
      ownerId: string;
    },
    private readonly approvals: Approvals,
    private readonly dispatcher: Dispatcher,
    private readonly onChange: () => void,
  ) {}

  async ask(question: Question, asker: Caller, cancelled?: AbortSignal): Promise<Decision> {
    const { needsPerson, ...request } = question;
    const option = request.options?.find(({ kind }) => kind === "allow_once");
    if (this.chat.record.autoApprove && !needsPerson && (option || !request.options)) {
      this.dispatcher.report({
        action: "approval",
        door: "chat",
        caller: asker,
        outcome: "ok",
        details: { tool: request.tool, about: chatResource(this.chat.id), decision: "automatic" },
      });
      return { allowed: true, option };
    }

    // Outside a turn there is nothing that a yes could carry on.
    const signal = AbortSignal.any([
      this.chat.turns.signal ?? AbortSignal.abort(),
      ...(cancelled ? [cancelled] : []),
    ]);
    if (signal.aborted) return { allowed: false };
    const rules = {
      about: chatResource(this.chat.id),
      patient: true,
      onlyUserId: () => (this.chat.record.shared ? undefined : this.chat.ownerId),
    };
    const decision = this.approvals.ask({ ...request, ...rules }, { caller: asker, door: "chat", signal });
    this.unanswered += 1;
    this.onChange();
    return decision.finally(() => {
      this.unanswered -= 1;
      this.onChange();
    });
  }
}
