import type { Command } from "commander";
import { Client } from "./client";
import { defineCommand, homeOf } from "./command";
import { ensureServer } from "./ensure-server";
import { findRunAnywhere, RUN_ARGUMENT } from "./find-run";

export function openCommand(): Command {
  return defineCommand("open", "Open the dashboard in a browser, signed in.", [
    ["open web", "straight to a run"],
    ["open --print", "over SSH: print the link"],
  ])
    .argument("[process]", `the run to show: ${RUN_ARGUMENT}`)
    .option("--print", "only print the link")
    .action(async (reference: string | undefined, flags: { print?: boolean }, command: Command) => {
      const home = homeOf(command);
      await ensureServer(home);
      const client = new Client(home);
      const run = reference === undefined ? undefined : await findRunAnywhere(client, reference);
      const link = new URL((await client.call("login_link_create", {})).url);
      if (run) link.searchParams.set("next", `/processes?id=${run.process_id}`);
      console.log(link.href);
      if (flags.print || !hasDesktop()) return;

      const { default: open } = await import("open");
      await open(link.href).catch(() =>
        console.error("No browser could be started. Open the link yourself."),
      );
    });
}

/** On a box reached over SSH, a text browser would use up the link's one sign-in. */
function hasDesktop(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, BROWSER, WSL_DISTRO_NAME } = process.env;
  return process.platform !== "linux" || [DISPLAY, WAYLAND_DISPLAY, BROWSER, WSL_DISTRO_NAME].some(Boolean);
}
