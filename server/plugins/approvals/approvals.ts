import type { Caller, Resource } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import type { Services } from "../services";
import type { ApprovalContent, ApprovalEvent, ApprovalInfo, ApprovalOption } from "./schemas";
import { approvalSettings } from "./settings";

const MAX_PENDING_EACH = 20;

export const DECIDERS = { role: "operator", peopleOnly: true } as const;

const USUAL_OPTIONS: ApprovalOption[] = [
  { option_id: "allow_once", kind: "allow_once", label: "Allow once" },
  { option_id: "allow_always", kind: "allow_always", label: "Always allow" },
  { option_id: "reject_once", kind: "reject_once", label: "Reject" },
];

export interface ApprovalRequest {
  /** "Always" holds for this tool and the requester's credential, until the server restarts. */
  tool: string;
  title: string;
  content: ApprovalContent[];
  about?: Resource;
  /** The requester's own options. It then also keeps track of "always" by itself. */
  options?: ApprovalOption[];
  /** The only user who may see and decide it just now. Otherwise any person with the operator role may. */
  onlyUserId?: () => string | undefined;
  /** Waits for as long as the requester does, where a call would give up. */
  patient?: boolean;
}

export interface Decision {
  allowed: boolean;
  /** Absent if nobody answered. */
  option?: ApprovalOption;
  by?: string;
}

type Asker = Pick<CallContext, "caller" | "door" | "signal">;

interface Pending {
  info: ApprovalInfo;
  request: ApprovalRequest;
  credentialId: string;
  settle: (decision: Decision) => void;
}

/** The one way to ask a person for leave. Silence is a no. */
export class Approvals {
  readonly #pending = new Map<string, Pending>();
  readonly #always = new Map<string, Decision>();
  readonly #projects = new Map<string, string>();

  constructor(private readonly context: PluginContext<Services>) {
    context.onRelease(() => {
      for (const { settle } of this.#pending.values()) settle({ allowed: false });
    });
  }

  /** Throws `forbidden` unless a person allows it. */
  async require(request: ApprovalRequest, asker: Asker): Promise<void> {
    const { allowed, by } = await this.ask(request, asker);
    if (allowed) return;
    const outcome = by
      ? `${by} rejected it`
      : "nobody answered in time. Ask a person to watch the dashboard, then try again";
    throw new PortholeError(
      "forbidden",
      `This needs a person's approval (${request.title}), and ${outcome}.`,
    );
  }

  async ask(request: ApprovalRequest, { caller, door, signal }: Asker): Promise<Decision> {
    signal.throwIfAborted();
    const { tool, title, content, about, options = USUAL_OPTIONS } = request;
    const credentialId = caller.credential_id;
    const standing = request.options ? undefined : this.#always.get(alwaysKey(credentialId, tool));
    if (standing) return standing;
    if (
      [...this.#pending.values()].filter((other) => other.credentialId === credentialId).length >=
      MAX_PENDING_EACH
    ) {
      throw new PortholeError(
        "rate_limited",
        `${MAX_PENDING_EACH} of your requests already wait for an approval.`,
      );
    }

    const timeoutMs = request.patient
      ? undefined
      : this.context.services.config.of(approvalSettings).approvals.timeout_seconds * 1000;
    const [approval_id, created_time] = [newId(), Date.now()];
    const requester = { name: caller.name, kind: caller.kind };
    const expires_time = timeoutMs && Math.round(created_time + timeoutMs);
    const info = { approval_id, title, options, content, tool, requester, about, created_time, expires_time };

    const decision = await new Promise<Decision>((resolve) => {
      const giveUp = (): void => settle({ allowed: false });
      const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
      const settle = (result: Decision): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", giveUp);
        this.#pending.delete(approval_id);
        this.#announce(approval_id);
        resolve(result);
      };
      signal.addEventListener("abort", giveUp);
      this.#pending.set(approval_id, { info, request, credentialId, settle });
      this.#announce(approval_id);
    });
    const details = {
      approval_id,
      tool,
      about,
      decision: decision.option?.kind ?? "unanswered",
      decided_by: decision.by,
    };
    this.context.dispatcher.report({
      action: "approval",
      door,
      caller,
      outcome: decision.allowed ? "ok" : "forbidden",
      details,
    });
    return decision;
  }

  /** For an agent that Porthole starts itself, and whose directory it therefore need not take on trust. */
  fixProject(credentialId: string, directory: string): void {
    this.#projects.set(credentialId, directory);
  }

  /** For a credential that acts for another. Returns the way to forget it. */
  shareProject(credentialId: string, withId: string): () => void {
    const directory = this.#projects.get(credentialId);
    if (directory !== undefined) this.#projects.set(withId, directory);
    return () => void this.#projects.delete(withId);
  }

  projectOf({ caller, project }: CallContext): string {
    return this.#projects.get(caller.credential_id) ?? project;
  }

  get waitingCount(): number {
    return this.#pending.size;
  }

  /** Undefined once it no longer waits. */
  find(approvalId: string): Pick<Pending, "info" | "request"> | undefined {
    return this.#pending.get(approvalId);
  }

  /** Takes back every "always" that was given for a tool. */
  forgetAlways(tool: string): void {
    for (const key of this.#always.keys()) if (key.endsWith(alwaysKey("", tool))) this.#always.delete(key);
  }

  /** Oldest first. */
  listFor(person: Caller): ApprovalInfo[] {
    return [...this.#pending.values()]
      .filter((pending) => this.#mayDecide(person, pending))
      .map(({ info }) => info);
  }

  decide(approvalId: string, optionId: string, person: Caller): void {
    const pending = this.#pending.get(approvalId);
    if (!pending || !this.#mayDecide(person, pending)) {
      throw new PortholeError(
        "not_found",
        "That request is no longer waiting. It has been decided, or has run out.",
      );
    }
    const { options, tool } = pending.info;
    const option = options.find(({ option_id }) => option_id === optionId);
    if (!option) {
      throw new PortholeError(
        "invalid_input",
        `The options are ${options.map(({ option_id }) => option_id).join(", ")}.`,
      );
    }

    const decision = { allowed: option.kind.startsWith("allow"), option, by: person.name };
    if (option.kind.endsWith("always") && !pending.request.options) {
      this.#always.set(alwaysKey(pending.credentialId, tool), decision);
      const alike = [...this.#pending.values()].filter(
        (other) => other.credentialId === pending.credentialId && other.info.tool === tool,
      );
      for (const other of alike) if (other !== pending && !other.request.options) other.settle(decision);
    }
    pending.settle(decision);
  }

  #mayDecide(person: Caller, { request }: Pending): boolean {
    const userId = request.onlyUserId?.() ?? person.user_id;
    return this.context.dispatcher.can(person, DECIDERS) && userId === person.user_id;
  }

  #announce(id: string): void {
    this.context.publish({
      type: "approval.changed",
      resource: { type: "approval", id },
      audience: DECIDERS,
      data: null,
    } satisfies ApprovalEvent);
  }
}

function alwaysKey(credentialId: string, tool: string): string {
  return `${credentialId} ${tool}`;
}
