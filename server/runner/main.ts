/** The runner: a small detached program that owns the processes of one home directory. */
import { fileURLToPath } from "node:url";
import { RUNNER_TITLE } from "../system/marks";
import { buildIdOf } from "./build-id";
import { HomeClaim } from "./home-claim";
import { RequestServer } from "./request-server";

const home = process.argv[2];
if (!home) throw new Error("The runner is started by the server, with the home directory as its argument.");

process.title = RUNNER_TITLE;
const claim = await HomeClaim.take(home);
if (!claim) process.exit(0);

const server = new RequestServer(home, buildIdOf(fileURLToPath(import.meta.url)), () => claim.release());
await claim.listen(
  (client) => server.accept(client),
  () => server.onFilesDeleted(),
);
process.on("SIGTERM", () => server.onTerminate());
process.on("SIGINT", () => server.onTerminate());
process.on("SIGHUP", () => {});
// On a full disk, reporting this failure would fail in turn, without end.
process.stderr.on("error", () => {});
// Dying would take every terminal along, which is worse than any one failure.
process.on("uncaughtException", (error) => console.error(new Date().toISOString(), error));
