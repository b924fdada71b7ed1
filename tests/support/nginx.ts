import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT } from "./porthole";
import { findProgram } from "./programs";

/** Runs nginx as one process, with `sites` as its http block. It resolves once nginx listens. */
export async function startNginx(sites: string) {
  const directory = mkdtempSync(join(tmpdir(), "porthole-nginx-"));
  const [config, pidFile] = [join(directory, "nginx.conf"), join(directory, "pid")];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${directory}/${kind};`,
  );
  const http = `http { access_log off; ${temporary.join(" ")}\n${sites}\n}`;
  // As root it gives its folders to "nobody", who does not exist in the interop tests' user namespace.
  const user = process.getuid?.() === 0 ? "user root;" : "";
  writeFileSync(config, `${user} daemon off; master_process off; pid ${pidFile}; events {} ${http}`);
  const nginx = spawn(findProgram("nginx") ?? "nginx", ["-c", config, "-e", "stderr"], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  nginx.stderr.on("data", (chunk) => (log += chunk));
  const closed = once(nginx, "close");
  const stop = async () => {
    nginx.kill("SIGKILL");
    await closed.finally(() => rmSync(directory, { recursive: true }));
  };

  // It writes the file after it has opened its ports.
  while (!existsSync(pidFile)) {
    if (await Promise.race([closed, setTimeout(10)])) {
      await stop();
      throw new Error(`nginx did not start:\n${log}`);
    }
  }
  return { pid: nginx.pid, [Symbol.asyncDispose]: stop };
}

/** Runs every block that docs/remote.md shows. Only the ports and the folders of the certificates are changed. */
export function startDocumentedNginx(
  port: number,
  upstream: string,
  folders: { box: string; preview: string },
) {
  const docs = readFileSync(join(ROOT, "docs", "remote.md"), "utf8");
  const blocks = Array.from(docs.matchAll(/```nginx\n([^]*?)```/g), ([, block]) => block);
  const sites = blocks
    .join("\n")
    .replaceAll("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("http://127.0.0.1:7680", upstream)
    .replaceAll("/etc/ssl/box", folders.box)
    .replaceAll("/etc/ssl/preview", folders.preview);
  return startNginx(sites);
}
