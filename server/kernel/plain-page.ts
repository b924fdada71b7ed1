/** A page that says one thing, and needs none of the dashboard's files. */
import { createHash } from "node:crypto";

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 56rem; margin: 12vh auto 0; padding: 0 1.25rem; overflow-wrap: anywhere; }
h1 { font-size: 1.35rem; margin: 0.25rem 0; }
small, p { opacity: 0.75; }
pre { max-height: 55vh; overflow: auto; padding: 0.75rem 1rem; border: 1px solid #8885; border-radius: 8px;
  background: #8881; font: 13px/1.45 ui-monospace, monospace; white-space: pre-wrap; }`;

/** What a content security policy must list to allow this inline code. */
export const allowed = (code: string): string =>
  `'sha256-${createHash("sha256").update(code).digest("base64")}'`;

export const STYLE_POLICY = `style-src ${allowed(STYLE)}`;

interface PlainPage {
  /** Who is speaking. */
  source: string;
  title: string;
  text: string;
  /** HTML. */
  below: string;
}

export function plainPage({ source, title, text, below }: PlainPage): string {
  return [
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escaped(title)}</title><style>${STYLE}</style>`,
    `<main id="porthole"><small>${escaped(source)}</small><h1>${escaped(title)}</h1><p>${escaped(text)}</p>`,
    `${below}</main>`,
  ].join("");
}

export function escaped(text: string): string {
  return text.replaceAll(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
