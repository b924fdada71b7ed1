import { z } from "zod";
import type { Dispatcher } from "../../kernel/dispatcher";
import type { CallContext } from "../../kernel/tool";

const preview = z.object({ url: z.string(), process_id: z.string().optional(), port: z.int().optional() });
const listing = z.object({ previews: z.array(preview) });

/** The preview that the caller has at this address, if there is one. */
export async function previewAt(
  { origin }: URL,
  dispatcher: Dispatcher,
  call: CallContext,
): Promise<z.infer<typeof preview> | undefined> {
  // By its tool, since the previews plugin's own imports lead back to this one.
  const { previews } = listing.parse(await dispatcher.call("preview_list", { limit: 1000 }, call));
  return previews.find(({ url }) => url === `${origin}/`);
}
