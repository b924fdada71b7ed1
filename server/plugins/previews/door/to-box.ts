import { PortholeError } from "../../../kernel/errors";
import type { Admitted } from "../app/app-side";
import { type Boxes, PREVIEW_HEADER, type Visitor } from "../boxes";
import { sendNotice } from "../notice-page";
import { clientOf, cutAt, NoAnswer, passOn } from "../proxy";

/** Passes a request on from a hub. The box decides whether the visitor may see the preview. */
export async function passToBox(
  boxes: Boxes,
  { box, name }: { box: string; name: string },
  visitor: Visitor,
  { visit, reply, headers, answerHeaders }: Admitted,
): Promise<void> {
  const client = clientOf(visit.request, reply);
  if ("caller" in visitor) {
    if (visitor.caller.scope) throw new PortholeError("forbidden", "This link is for something else.");
    client.once("close", visit.count(visitor.caller));
    cutAt(visitor.revoked, client);
  }
  try {
    const connection = await boxes.dial(box, visitor, visit.origin);
    if (client.destroyed) return void connection.destroy();
    const via = { createConnection: () => connection };
    await passOn(visit.request, reply, { via, headers: [...headers, [PREVIEW_HEADER, name]], answerHeaders });
  } catch (error) {
    if (!(error instanceof NoAnswer || error instanceof PortholeError)) throw error;
    const text = `${error instanceof PortholeError ? error.forPeople : error.message} This page reloads when it is back.`;
    sendNotice(visit.request, reply, {
      status: 503,
      title: "The app's box cannot be reached",
      text,
      waits: true,
    });
  }
}
