/** Drives pm2 through its own API. It is a process apart, since that API reads its home once and changes globals. */
import { on } from "node:events";
import { createRequire } from "node:module";
import { promisify } from "node:util";
import type { Watched } from "./pm2";

type Callback<Value = unknown> = (error: Error | null, value: Value) => void;
type Request =
  | { type: "time" }
  | { type: "record"; command: string; file: string }
  | ({ type: "watch"; command: string } & Watched)
  | { type: "delete" };

interface Bus {
  on(topic: "process:event", listener: (event: { event: string }) => void): void;
}

interface Api {
  connect(done: Callback): void;
  launchBus(done: Callback<Bus>): void;
  start(options: object, done: Callback): void;
  delete(name: string, done: Callback): void;
  killDaemon(done: Callback): void;
}

const APP = { name: "bench", interpreter: "none", autorestart: false, vizion: false, merge_logs: true };

const api = createRequire(import.meta.url)(process.argv[2] ?? "") as Api;
const start = promisify(api.start.bind(api));
const remove = promisify(api.delete.bind(api));

await promisify(api.connect.bind(api))();
process.once("disconnect", () => api.killDaemon(() => process.exit(0)));
let onExit = (): void => {};
const bus = await promisify(api.launchBus.bind(api))();
bus.on("process:event", ({ event }) => event === "exit" && onExit());

async function timeLaunch(): Promise<number> {
  const startedAt = performance.now();
  const exited = new Promise<number>((resolve) => (onExit = () => resolve(performance.now())));
  const [exitedAt] = await Promise.all([exited, start({ ...APP, script: "/usr/bin/true" })]);
  await remove(APP.name);
  return exitedAt - startedAt;
}

const requests = on(process, "message") as AsyncIterable<[Request]>;
process.send?.(0);
for await (const [request] of requests) {
  if (request.type === "delete") await remove(APP.name);
  if (request.type === "record")
    await start({ ...APP, script: "/bin/bash", args: ["-c", request.command], out_file: request.file });
  if (request.type === "watch") {
    const { command, directory: cwd, path, debounceMs } = request;
    await start({
      ...APP,
      script: "/bin/bash",
      args: ["-c", command],
      cwd,
      watch: [path],
      watch_delay: debounceMs,
    });
  }
  process.send?.(request.type === "time" ? await timeLaunch() : 0);
}
