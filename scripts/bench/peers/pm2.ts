import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Peer } from "../comparison";
import { fileRecording } from "./file-recording";
import type { Launcher, Recorder } from "./process-manager";
import { npmPackage } from "./programs";

export const PM2_VERSION = "7.0.4";

export interface Watched {
  directory: string;
  path: string;
  debounceMs: number;
}

export const pm2: Peer<Launcher & Recorder & { watch(command: string, watched: Watched): Promise<unknown> }> =
  {
    name: "pm2",
    async start(bench) {
      const home = join(bench.scratch, "pm2");
      const env = {
        ...process.env,
        PM2_HOME: home,
        PM2_DISABLE_VERSION_CHECK: "1",
        // Or a new home may be reported to its makers.
        PM2_DISCRETE_MODE: "1",
        PM2_NO_INTERACTION: "1",
        PM2_SILENT: "1",
      };
      const client = fork(join(import.meta.dirname, "pm2-client.ts"), [npmPackage("pm2", PM2_VERSION)], {
        env,
      });
      const ended = once(client, "exit");
      const answer = async (): Promise<number> => {
        const [value] = (await Promise.race([once(client, "message"), ended.then(() => [undefined])])) as [
          number?,
        ];
        if (value === undefined) throw new Error("pm2's client ended.");
        return value;
      };
      const ask = (request: object): Promise<number> => {
        client.send(request);
        return answer();
      };
      bench.own({
        async [Symbol.asyncDispose]() {
          if (client.connected) client.disconnect();
          await ended;
        },
      });
      await answer();

      const file = join(bench.scratch, "pm2.log");
      return {
        name: `pm2 ${PM2_VERSION}`,
        pids: [Number(readFileSync(join(home, "pm2.pid"), "utf8"))],
        timeLaunch: () => ask({ type: "time" }),
        watch: (command, watched) => ask({ type: "watch", command, ...watched }),
        async record(command) {
          await ask({ type: "record", command, file });
          return fileRecording(file, () => ask({ type: "delete" }));
        },
      };
    },
  };
