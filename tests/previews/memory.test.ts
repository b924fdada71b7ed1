import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { answerTo, begin, startApp, visit, withToken } from "../support/previews";
import { sharedPorthole } from "../support/system";

const MEGABYTES = 1024;
/** Buffers that have been passed on wait for the garbage collector. */
const MAX_GROWTH_MB = 120;

const porthole = sharedPorthole();

function peakMb() {
  const status = readFileSync(`/proc/${porthole.server.pid}/status`, "utf8");
  return Number(/VmHWM:\s+(\d+)/.exec(status)[1]) / 1024;
}

test("a gigabyte goes up, and one comes down to a reader that stalls, without filling the server", async () => {
  const { url } = await startApp(porthole);
  const owner = withToken(porthole.token);
  const before = peakMb();

  const hash = createHash("sha1");
  function* pieces() {
    for (let index = 0; index < MEGABYTES; index += 1) {
      const piece = Buffer.alloc(1 << 20, index);
      hash.update(piece);
      yield piece;
    }
  }
  const upload = Readable.from(pieces(), { objectMode: false }).pipe(begin(`${url}upload`, owner, "PUT"));
  expect(await json(await answerTo(upload))).toEqual({ bytes: MEGABYTES << 20, sha1: hash.digest("hex") });

  const download = await answerTo(begin(`${url}download?mb=${MEGABYTES}`, owner).end());
  let sent = -1;
  const hasStalled = async () => sent === (sent = (await visit(`${url}seen`, owner)).json().sentMegabytes);
  await expect.poll(hasStalled, { interval: 500 }).toBe(true);
  expect(sent).toBeLessThan(64);
  let received = 0;
  for await (const chunk of download) received += chunk.length;
  expect(received).toBe(MEGABYTES << 20);
  expect(peakMb() - before).toBeLessThan(MAX_GROWTH_MB);
});
