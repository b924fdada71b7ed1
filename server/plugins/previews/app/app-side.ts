import type { Identity } from "../../../access/credentials";
import type { Visit } from "../../../access/sites";
import type { Dispatcher } from "../../../kernel/dispatcher";
import { PortholeError } from "../../../kernel/errors";
import type { StacksApi } from "../../stacks/plugin";
import type { Header } from "../headers";
import { ListenerGone } from "../listeners";
import { sendNotice, WAIT_PATH } from "../notice-page";
import type { Preview } from "../preview";
import type { Previews } from "../previews";
import { clientOf, cutAt, type Hop, NoAnswer, passOn, type Reply } from "../proxy";
import { previewResource } from "../schemas";
import { absenceOf } from "./absence";
import { headersForApp, headersFromApp } from "./addressing";
import type { RequestLog } from "./request-log";

/** An idle connection may have been dropped, and then the socket found gone. */
const MAX_ATTEMPTS = 3;

/** A request whose sender is known, and whose headers hold none of Porthole's credentials. */
export interface Admitted extends Pick<Hop, "headers"> {
  visit: Visit;
  reply: Reply;
  answerHeaders: (headers: Header[]) => Header[];
}

/** The half of a preview that runs on the app's box: who may see it, and the way to its socket. */
export class AppSide {
  constructor(
    private readonly previews: Previews,
    private readonly stacks: StacksApi,
    private readonly requests: RequestLog,
    private readonly dispatcher: Dispatcher,
  ) {}

  async serve(name: string, { caller, revoked }: Identity, admitted: Admitted): Promise<void> {
    const { visit, reply } = admitted;
    const preview = this.previews.named(name);
    if (caller.scope)
      this.dispatcher.authorise(caller, { role: "viewer" }, previewResource(preview?.id ?? ""));
    else this.dispatcher.authorise(caller, { role: "operator" });
    if (!preview)
      throw new PortholeError("not_found", "There is no such preview. Open it from its run again.");

    const client = clientOf(visit.request, reply);
    client.once("close", visit.count(caller));
    for (const end of [revoked, preview.closed]) cutAt(end, client);
    const mayReadOutput = this.dispatcher.can(caller, { role: "operator" });

    if (visit.url.pathname === WAIT_PATH && !Buffer.isBuffer(reply)) {
      preview.lookAgain();
      if (await preview.upstream()) return void reply.writeHead(204, { "cache-control": "no-store" }).end();
      return sendNotice(visit.request, reply, await absenceOf(preview, this.stacks, mayReadOutput));
    }

    const note = this.#noting(preview, visit);
    try {
      if (await this.#pass(preview, admitted, note)) return;
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      if (client.destroyed) return;
      note(502);
      const text = `It took the request, and then: ${error.message}. It may have crashed, or may not speak HTTP.`;
      return sendNotice(visit.request, reply, { status: 502, title: "The app did not answer", text });
    }
    note(503);
    sendNotice(visit.request, reply, await absenceOf(preview, this.stacks, mayReadOutput));
  }

  /** False if the app is down. */
  async #pass(preview: Preview, admitted: Admitted, note: (status: number) => void): Promise<boolean> {
    const { visit, reply, headers } = admitted;
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt += 1) {
      const upstream = await preview.upstream();
      if (!upstream) break;
      const { port } = upstream.listener;
      try {
        await passOn(visit.request, reply, {
          via: { agent: upstream.agent },
          headers: headersForApp(headers, visit, port),
          answerHeaders(answered, status) {
            note(status);
            return admitted.answerHeaders(headersFromApp(answered, visit, port));
          },
        });
        return true;
      } catch (error) {
        if (!(error instanceof NoAnswer) || !error.mayBeRepeated) throw error;
        if (attempt === MAX_ATTEMPTS && !(error.cause instanceof ListenerGone)) throw error;
      }
    }
    return false;
  }

  #noting(preview: Preview, { request }: Visit): (status: number) => void {
    const [time, startedAt] = [Date.now(), performance.now()];
    return (status) => {
      const { run, port } = preview.record;
      const duration_ms = Math.round((performance.now() - startedAt) * 10) / 10;
      const { method = "", url: path = "" } = request;
      if (run) this.requests.add(run.id, { time, method, path, status, duration_ms, port });
    };
  }
}
