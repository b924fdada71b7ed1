import type { Command } from "commander";
import type { Client } from "./client";
import { defineCommand } from "./command";
import { connectOrStart } from "./connect";
import { findRunAnywhere, RUN_ARGUMENT } from "./find-run";

export function openCommand(): Command {
  return defineCommand("open", "Open the dashboard in a browser, signed in.", [
    ["open web", "straight to a run"],
    ["open --print", "over SSH: print the link"],
  ])
    .argument("[process]", `the run to show: ${RUN_ARGUMENT}`)
    .option("--print", "only print the link")
    .action(async (reference: string | undefined, flags: { print?: boolean }, command: Command) => {
      const client = await connectOrStart(command);
      const run = reference === undefined ? undefined : await findRunAnywhere(client, reference);
      const link = await signInLink(client, run?.process_id);
      console.log(link.href);
      if (flags.print || !hasDesktop()) return;

      const { default: open } = await import("open");
      await open(link.href).catch(() =>
        console.error("No browser could be started. Open the link yourself."),
      );
    });
}

async function signInLink(client: Client, processId?: string): Promise<URL> {
  // It is the hub that signs people in, for all of its boxes.
  const { url, path } = await client.with({ host: undefined }).call("login_link_create", {});
  // The public address may be out of this machine's reach, and the given one is not.
  const link = client.server instanceof URL ? new URL(path, client.server) : new URL(url);
  const { host } = client.options;
  const query = new URLSearchParams({ ...(processId && { id: processId }), ...(host && { host }) });
  if (query.size > 0) link.searchParams.set("next", `/processes?${query.toString()}`);
  return link;
}

/** On a box reached over SSH, a text browser would use up the link's one sign-in. */
function hasDesktop(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, BROWSER, WSL_DISTRO_NAME } = process.env;
  return process.platform !== "linux" || [DISPLAY, WAYLAND_DISPLAY, BROWSER, WSL_DISTRO_NAME].some(Boolean);
}
