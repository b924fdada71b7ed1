import type { IncomingMessage } from "node:http";
import type { Site } from "../../access/sites";
import { ERROR_STATUS, PortholeError } from "../../kernel/errors";
import { allowed, escaped, plainPage, STYLE_POLICY } from "../../kernel/plain-page";
import type { Reply } from "./proxy";

/** Paths below it are Porthole's, on every preview. */
export const OWN_PATHS = "/.porthole/";
/** It answers 204 once the app is up, and until then with the notice. */
export const WAIT_PATH = `${OWN_PATHS}wait`;
export const SIGN_IN_PATH = `${OWN_PATHS}sign-in`;

/** What a preview shows in place of its app. */
export interface Notice {
  status: number;
  title: string;
  text: string;
  output?: string;
  /** The page keeps itself current, and reloads once the app is up. */
  waits?: boolean;
}

const SCRIPT = `
const main = document.querySelector("main");
const showEnd = () => main.querySelector("pre")?.scrollTo(0, 1e9);
showEnd();
(async () => {
  for (;;) {
    await new Promise((waited) => setTimeout(waited, 750));
    const answer = await fetch("${WAIT_PATH}", { headers: { accept: "text/html" } }).catch(() => undefined);
    if (answer && answer.status < 500) return location.reload();
    const page = new DOMParser().parseFromString((await answer?.text().catch(() => "")) ?? "", "text/html");
    const news = page.querySelector("main#porthole");
    if (!news || news.innerHTML === main.innerHTML) continue;
    main.replaceChildren(...news.childNodes);
    document.title = page.title;
    showEnd();
  }
})();`;

const POLICY = `default-src 'none'; connect-src 'self'; script-src ${allowed(SCRIPT)}; ${STYLE_POLICY}; frame-ancestors 'self'`;

export function wantsPage({ headers }: IncomingMessage): boolean {
  return headers.accept?.includes("text/html") ?? false;
}

/** A browser gets a page, and any other client its text. */
export function sendNotice(request: IncomingMessage, reply: Reply, notice: Notice): void {
  const { status, title, text, waits } = notice;
  if (Buffer.isBuffer(reply)) throw new PortholeError("unavailable", `${title}. ${text}`);
  const isPage = wantsPage(request);
  reply.writeHead(status, {
    "content-type": `text/${isPage ? "html" : "plain"}; charset=utf-8`,
    "content-security-policy": POLICY,
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
    ...(waits && { "retry-after": "1" }),
  });
  reply.end(isPage ? pageOf(notice) : [`${title}. ${text}`, notice.output, ""].join("\n"));
}

/** Shows a browser why it was refused as a page, where the gateway would send JSON. */
export function explaining(site: Site): Site {
  return {
    upgrade: (visit, head) => site.upgrade(visit, head),
    async respond(visit, response) {
      try {
        await site.respond(visit, response);
      } catch (thrown) {
        if (response.headersSent || !wantsPage(visit.request)) throw thrown;
        const { code, forPeople: text } = visit.refusal(thrown);
        sendNotice(visit.request, response, {
          status: ERROR_STATUS[code],
          title: "This preview cannot be shown",
          text,
        });
      }
    },
  };
}

function pageOf({ status, title, text, output, waits }: Notice): string {
  const below = [
    output ? `<pre tabindex="0" aria-label="The end of its output">${escaped(output)}</pre>` : "",
    status === 401 ? `<p><a href="${SIGN_IN_PATH}">Sign in to Porthole</a></p>` : "",
  ].join("");
  return (
    plainPage({ source: "Porthole preview", title, text, below }) +
    (waits ? `<script>${SCRIPT}</script>` : "")
  );
}
