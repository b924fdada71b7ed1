/** The runner: a small detached program that owns the processes of one home directory. */
import { fileURLToPath } from "node:url";
import { buildIdOf } from "./build-id";
import { HomeClaim } from "./home-claim";
import { optimiseSooner } from "./optimise-sooner";
import { RUNNER_TITLE } from "./protocol";
import { Service } from "./service";

const home = process.argv[2];
if (!home) throw new Error("The runner is started by the server, with the home directory as its argument.");

process.title = RUNNER_TITLE;
const claim = await HomeClaim.take(home);
if (!claim) process.exit(0);

const service = new Service(home, buildIdOf(fileURLToPath(import.meta.url)), () => claim.release());
await claim.listen(
  (client) => service.accept(client),
  () => service.onFilesDeleted(),
);
optimiseSooner();
process.on("SIGTERM", () => service.onTerminate());
process.on("SIGINT", () => service.onTerminate());
process.on("SIGHUP", () => {});
// On a full disk, reporting this failure would fail in turn, without end.
process.stderr.on("error", () => {});
// Dying would take every terminal along, which is worse than any one failure.
process.on("uncaughtException", (error) => console.error(new Date().toISOString(), error));
