/** An alert as each kind of webhook takes it. A title has names that anyone may choose, so it must stay text. */
import type { Message } from "../schemas";
import type { WebhookFormat } from "../settings";
import type { Post } from "./post";

const CALM_TYPES: Message["type"][] = ["recovered", "turn_ended", "run_ended", "test"];

export const FORMATS: Record<WebhookFormat, (message: Message, url: string) => Post> = {
  json: ({ id, type, time, title, processId }, url) =>
    asJson({ id, type, time, title, url, process_id: processId }),

  // `text` is what a notification shows. A mention needs angle brackets, unless names are linked.
  slack: ({ title }, url) =>
    asJson({
      text: forSlack(title),
      mrkdwn: false,
      link_names: false,
      unfurl_links: false,
      blocks: [
        { type: "section", text: { type: "plain_text", text: forSlack(title), emoji: false } },
        {
          type: "section",
          text: { type: "mrkdwn", text: `<${forSlack(url)}|Open in Porthole>`, verbatim: true },
        },
      ],
    }),

  // Angle brackets keep Discord from fetching the link for a preview.
  discord: ({ title }, url) =>
    asJson({ content: `${forDiscord(title)}\n<${url}>`, allowed_mentions: { parse: [] } }),

  // The title is the body, which is plain UTF-8, so no name is ever in a header.
  ntfy: ({ type, title }, url) => ({
    headers: {
      "content-type": "text/plain; charset=utf-8",
      title: "Porthole",
      click: url,
      priority: CALM_TYPES.includes(type) ? "default" : "high",
    },
    body: title,
  }),
};

function asJson(body: object): Post {
  return { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

function forSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** A colon before anything but a space could make an emoji or a link, and a hyphen at the start a list. */
function forDiscord(text: string): string {
  return text.replaceAll(/[\\*_~`|<>[\]#]|:(?! )|^-/g, "\\$&");
}
