import { clipped } from "../../../shared/clipped";
import { PortholeError } from "../../kernel/errors";
import type { ModelRequest } from "../../kernel/points";
import type { Fields, More } from "../../kernel/tool";
import type { HeldParts } from "./held-parts";
import { withHint } from "./hints";
import { nextPage, type Page, sizeFieldOf, smallerSize } from "./paging";

/** A new size aims this far under the budget, so that one more call is usually enough. */
const MARGIN = 0.9;
/** If it was not, the entries are uneven, and longer steps keep the calls few. */
const LATER_MARGIN = 0.7;

/**
 * A list that is too long is asked for again with a smaller size, which keeps its own cursor true. Whatever is still
 * too long is cut, and held for `read_answer`. A caller that names a size gets what it asked for.
 */
export async function answerModel(request: ModelRequest, held: HeldParts): Promise<unknown> {
  const { tool, asked, answerTokens } = request;
  const ask = async (size?: Fields): Promise<Page> => {
    const call = await request
      .call({ ...tool.forModels?.defaults?.(asked), ...asked, ...size })
      .catch((error: unknown) => throwWithin(error, answerTokens));
    return { asked, input: call.input as Fields, output: call.output as Fields };
  };

  const whole = await ask();
  whole.output = withHint(tool, whole);
  if (asked[sizeFieldOf(tool) ?? ""] !== undefined) return whole.output;
  for (let page = whole; ;) {
    const next = nextPage(tool, page, whole);
    const answer = withMore(page.output, [next]);
    const tokens = await tokensOfAnswer(answer, answerTokens);
    if (tokens <= answerTokens) return answer;
    const size = smallerSize(tool, page, ((page === whole ? MARGIN : LATER_MARGIN) * answerTokens) / tokens);
    if (!size) return cutDown(request, page, whole, held);
    page = await ask(size);
  }
}

async function cutDown(
  { tool, caller, answerTokens }: ModelRequest,
  page: Page,
  whole: Page,
  held: HeldParts,
): Promise<Fields> {
  const { Cutter } = await import("./cut");
  const { content, ...fields } = page.output;
  if ("truncated" in fields) fields.truncated = true;
  const next = nextPage(tool, { ...page, output: fields }, whole);
  for (let budget = answerTokens * MARGIN; ; budget *= MARGIN) {
    const cutter = new Cutter();
    const shown = cutter.fields(hasPictures(page.output) ? fields : { ...fields, content }, budget);
    // A change that names the call for the rest has it all on record.
    const cuts = next && tool.effect === "write" ? [] : cutter.cuts;
    const readings = cuts.map(({ id, note }) => ({
      note,
      tool: "read_answer",
      input: { cursor: `${id}:0` },
    }));
    const answer = withMore({ content, ...shown }, [...readings, next]);
    // At the least, only what the model itself wrote in its call is left.
    if (budget > 1 && (await tokensOfAnswer(answer, answerTokens)) > answerTokens) continue;
    for (const { id, rest } of cuts) held.hold(id, rest, caller);
    return answer;
  }
}

function withMore(output: Fields, calls: (More | undefined)[]): Fields {
  const more = calls.filter((call) => call !== undefined);
  return more.length > 0 ? { ...output, more } : output;
}

/** No token is shorter than a byte, so most answers need no counting. */
async function tokensOfAnswer(answer: Fields, room: number): Promise<number> {
  const text = JSON.stringify(hasPictures(answer) ? { ...answer, content: undefined } : answer);
  const bytes = Buffer.byteLength(text);
  return bytes <= room ? bytes : (await import("../../kernel/tokens")).estimateTokens(text);
}

/** They reach a model as pictures, and not as text. */
function hasPictures({ content }: Fields): boolean {
  return Array.isArray(content) && content.every((block: Fields | null) => block?.type === "image");
}

async function throwWithin(error: unknown, room: number): Promise<never> {
  if (!(error instanceof PortholeError) || Buffer.byteLength(error.message) <= room * MARGIN) throw error;
  const { endWithin } = await import("./pieces");
  const message = clipped(error.message, endWithin(error.message, 0, room * MARGIN));
  throw new PortholeError(error.code, message, { cause: error });
}
