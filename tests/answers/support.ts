import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect } from "vitest";
import { textOf } from "../support/shop-session";

export const MAX_TOKENS = 5000;

/** A tool's answer over MCP, which must be within the budget. */
export async function small(client, tool: string, input = {}) {
  const result = await client.callTool({ name: tool, arguments: input });
  expect(result.isError, textOf(result)).toBeUndefined();
  expect(countTokens(textOf(result), { disallowedSpecial: new Set() }), tool).toBeLessThan(MAX_TOKENS);
  return result.structuredContent;
}

/** Every page that following `more` leads to. */
export async function pagesOf(client, tool: string, input = {}) {
  const pages = [await small(client, tool, input)];
  for (;;) {
    const next = pages.at(-1).more?.find((call) => call.tool === tool && !isCut(call));
    if (!next) return pages;
    pages.push(await small(client, next.tool, next.input));
  }
}

const isCut = ({ note }) => / (lacks|has the first) /.test(note);

/** An answer with all that was cut from it put back. */
export async function mended(client, { more = [], ...answer }) {
  for (const { note, tool, input } of more.filter(isCut)) {
    const keys = note
      .split(/ (?:lacks|has the first) /)[0]
      .split(/[.[\]]+/)
      .filter(Boolean);
    const holder = keys.slice(0, -1).reduce((value, key) => value[key], answer);
    const shown = holder[keys.at(-1)];
    const parts = [];
    for (const page of await pagesOf(client, tool, input)) parts.push((await mended(client, page)).part);
    if (typeof shown === "string")
      holder[keys.at(-1)] = shown.replace("[… cut here: see more …]\n", () => parts.join(""));
    else holder[keys.at(-1)] = Array.isArray(shown) ? shown.concat(...parts) : Object.assign(shown, ...parts);
  }
  return answer;
}
