import { expect, test } from "vitest";
import { Fleet, on } from "../support/fleet";
import { openStream } from "../support/stream";

test("a box joins, and through the hub a terminal on it is launched, typed in and stopped", async () => {
  await using fleet = new Fleet();
  const { hub } = await fleet.start();
  const box = await fleet.addBox("box");
  const launch = { command: 'read -r word; echo "$word in $PWD"; sleep 300', show_in_terminal: true };
  const { process_id } = await hub.call("launch_process", launch, on("box"));

  using terminal = await openStream(hub, process_id, "&offset=0&host=box");
  terminal.type("hello\r");
  await terminal.untilText(`hello in ${box.project}`);
  expect(await hub.call("kill_process", { process_id }, on("box"))).toEqual({ success: true });
  expect(await terminal.frame("exit")).toMatchObject({ end_reason: "stopped" });
});
