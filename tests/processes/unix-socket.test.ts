import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectSocket } from "../../server/system/unix-socket";

test("a listener that closes just as it is reached, as an idle runner may, counts as none", async () => {
  const folder = mkdtempSync(join(tmpdir(), "porthole-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const server = createServer().listen(join(folder, "a.sock"));
  await once(server, "listening");
  const connecting = connectSocket(join(folder, "a.sock"));
  server.close();
  expect(await connecting).toBeUndefined();
});
