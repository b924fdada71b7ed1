/** The runner: a small detached program that owns the processes of one home directory. */
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { fileURLToPath } from "node:url";
import { buildIdOf } from "./build-id";
import { optimiseSooner } from "./optimise-sooner";
import { RUNNER_TITLE, runnerDirectory, SOCKET_NAME } from "./protocol";
import { Service } from "./service";

const home = process.argv[2];
if (!home) throw new Error("The runner is started by the server, with the home directory as its argument.");

process.title = RUNNER_TITLE;
// A socket's path may be only about 100 bytes long, so it is used relative to here.
process.chdir(runnerDirectory(home));

const server = createServer();
if (!(await claimSocket(server))) process.exit(0);

const service = new Service(home, buildIdOf(fileURLToPath(import.meta.url)), () => server.close());
server.on("connection", (client) => service.accept(client));
optimiseSooner();
process.on("SIGTERM", () => service.onTerminate());
process.on("SIGINT", () => service.onTerminate());
process.on("SIGHUP", () => {});
// On a full disk, reporting this failure would fail in turn, without end.
process.stderr.on("error", () => {});
// Dying would take every terminal along, which is worse than any one failure.
process.on("uncaughtException", (error) => console.error(new Date().toISOString(), error));

/** False if another runner already serves this home. */
async function claimSocket(listener: Server): Promise<boolean> {
  const probe = connect(SOCKET_NAME);
  const answered = await once(probe, "connect").then(
    () => true,
    () => false,
  );
  probe.destroy();
  if (answered) return false;
  rmSync(SOCKET_NAME, { force: true });
  await once(listener.listen(SOCKET_NAME), "listening");
  return true;
}
