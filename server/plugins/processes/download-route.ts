import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { compressAnswer } from "../../kernel/compression";
import type { Dispatcher } from "../../kernel/dispatcher";
import type { HttpRoute } from "../../kernel/points";
import { validate } from "../../kernel/validate";
import { STREAMS, type StreamName } from "../../output/format";
import { bytesOf, endOf, type LogReader } from "../../output/log-reader";
import type { Processes } from "./processes";
import { processResource } from "./schemas";

// A download that nobody reads holds a few of these.
const BLOCK_BYTES = 128 * 1024;
const downloadQuery = z.object({ stream: z.enum(STREAMS).optional() });

export function downloadRoute(processes: Processes, dispatcher: Dispatcher): HttpRoute {
  return {
    methods: ["GET", "HEAD"],
    path: "/api/processes/:id/output",
    async handle({ request, url, params: { id = "" }, context }, response) {
      dispatcher.authorise(context.caller, { role: "viewer" }, processResource(id));
      const { stream } = validate(downloadQuery, Object.fromEntries(url.searchParams), "query");
      const run = await processes.get(id);
      const log = run.log();
      const dropped = log.droppedBetween(0, log.end);
      const name = run.info.name?.replaceAll(/[^\w.-]+/g, "_") ?? "process";

      compressAnswer(response);
      response.writeHead(200, {
        "content-type": "application/octet-stream",
        "content-disposition": `attachment; filename="${name}-${run.id}.log"`,
        "cache-control": "no-store",
        "x-porthole-dropped-bytes": dropped,
      });
      if (request.method === "HEAD") return void response.end();
      const body = Readable.from(blocksOf(log, stream, dropped), { objectMode: false });
      await pipeline(body, response, { signal: context.signal });
    },
  };
}

async function* blocksOf(
  log: LogReader,
  stream: StreamName | undefined,
  dropped: number,
): AsyncGenerator<Buffer> {
  const streams = stream ? [stream] : STREAMS;
  let from = 0;
  let missed = 0;
  while (from < log.end) {
    const chunks = log.read({ from, streams, maxBytes: BLOCK_BYTES });
    const last = chunks.at(-1);
    const to = last ? endOf(last) : log.end;
    // A broken download is better than one that looks whole and is not.
    missed += log.droppedBetween(from, to);
    if (missed > dropped) throw new Error("Retention dropped output while it was being downloaded.");
    yield bytesOf(chunks);
    from = to;
    await setImmediate();
  }
}
