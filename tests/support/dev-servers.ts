/** Real Vite and Next dev servers, as runs. Neither is told anything about hosts, origins or proxies. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Porthole, ROOT } from "./porthole";

export interface DevServer extends AsyncDisposable {
  process_id: string;
  port: number;
  /** Saves the source file that holds the page's heading. */
  setHeading(text: string): void;
}

const program = (path: string) => `"${process.execPath}" "${join(ROOT, "node_modules", path)}"`;

export function writeFiles(directory: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
}

/** Launches a server that prints its address, and gives the run and that port. */
export async function launchServer(porthole: Porthole, command: string, input: object) {
  const process_id = await porthole.launch(command, input);
  const address = /http:\/\/(?:localhost|127\.0\.0\.1):(\d+)/;
  await porthole.call("wait_for_process", { process_id, pattern: address.source });
  const { stdout } = (await porthole.call("read_process_output", { process_id })) as { stdout: string };
  const port = Number(address.exec(stdout)?.[1]);
  if (!port) throw new Error(`${command} printed no address:\n${stdout}`);
  return { process_id, port };
}

export function launchVite(porthole: Porthole, working_directory: string) {
  const command = `NO_COLOR=1 ${program("vite/bin/vite.js")} --port 0`;
  return launchServer(porthole, command, { name: "vite", working_directory });
}

const VITE_FILES = {
  "index.html": `<!doctype html><title>Vite</title><link rel="icon" href="data:,">
    <h1></h1><button>Clicks: 0</button><script type="module" src="/main.js"></script>`,
  "main.js": `import { heading } from "./heading.js";
    const [h1, button] = document.querySelectorAll("h1, button");
    let clicks = 0;
    button.onclick = () => (button.textContent = "Clicks: " + ++clicks);
    h1.textContent = heading;
    import.meta.hot.accept("./heading.js", (next) => (h1.textContent = next.heading));`,
};

export async function startVite(porthole: Porthole): Promise<DevServer> {
  const directory = mkdtempSync(join(porthole.project, "vite-"));
  const setHeading = (text: string) =>
    writeFiles(directory, { "heading.js": `export const heading = ${JSON.stringify(text)};` });
  writeFiles(directory, VITE_FILES);
  setHeading("Hello");
  const run = await launchVite(porthole, directory);
  return { ...run, setHeading, [Symbol.asyncDispose]: () => remove(porthole, run.process_id, directory) };
}

const NEXT_FILES = {
  // Without these two files, Next would take the dashboard's from the folders above.
  "next.config.mjs": "export default { experimental: { agentUpgrade: false } }; // No check for updates.",
  "postcss.config.mjs": "export default { plugins: {} };",
  "package.json": "{}",
  "app/layout.js": `export default ({ children }) => <html><body>{children}</body></html>;`,
  "app/actions.js": `"use server";
    import { cookies } from "next/headers";
    import { redirect } from "next/navigation";
    export async function order(form) {
      (await cookies()).set("item", form.get("item"), { httpOnly: true });
      redirect("/?ordered");
    }`,
  "app/page.js": `import { cookies } from "next/headers";
    import { order } from "./actions";
    import { Counter } from "./counter";
    export default async function Page() {
      const item = (await cookies()).get("item")?.value ?? "nothing";
      return <main>
        <Counter />
        <form action={order}><input name="item" aria-label="Item" /><button>Order</button></form>
        <p>Ordered: {item}</p>
      </main>;
    }`,
};

const counterWith = (heading: string) => `"use client";
  import { useEffect, useState } from "react";
  export function Counter() {
    const [clicks, setClicks] = useState(0);
    const [isLive, setLive] = useState(false);
    useEffect(() => setLive(true), []);
    return <>
      <h1>{${JSON.stringify(heading)}}</h1>
      <button disabled={!isLive} onClick={() => setClicks(clicks + 1)}>Clicks: {clicks}</button>
    </>;
  }`;

export async function startNext(porthole: Porthole): Promise<DevServer> {
  // Turbopack follows no link out of a project, so the app lies below our node_modules' folder.
  mkdirSync(join(ROOT, ".cache"), { recursive: true });
  const directory = mkdtempSync(join(ROOT, ".cache", "next-app-"));
  const setHeading = (text: string) => writeFiles(directory, { "app/counter.js": counterWith(text) });
  writeFiles(directory, NEXT_FILES);
  setHeading("Hello");
  const offline = [
    "NEXT_TELEMETRY_DISABLED=1",
    "NEXT_IGNORE_INCORRECT_LOCKFILE=1",
    "npm_config_update_notifier=false",
    // No setting stops its look-up of the latest version, so that goes to the test's own server.
    `npm_config_registry=${porthole.url}`,
  ];
  const next = `${program("next/dist/bin/next")} dev --hostname localhost --port 0`;
  const run = await launchServer(porthole, `NO_COLOR=1 ${offline.join(" ")} ${next}`, {
    name: "next",
    working_directory: directory,
  });
  return { ...run, setHeading, [Symbol.asyncDispose]: () => remove(porthole, run.process_id, directory) };
}

async function remove(porthole: Porthole, process_id: string, directory: string): Promise<void> {
  await porthole.call("kill_process", { process_id, force: true });
  rmSync(directory, { recursive: true, force: true });
}
