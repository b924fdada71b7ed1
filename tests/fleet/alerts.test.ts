import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Fleet, on } from "../support/fleet";
import type { Porthole } from "../support/porthole";
import { PushDevice } from "../support/push";
import { startReceiver } from "../support/receiver";
import { addAgent, addPerson } from "../support/team";

const typesOn = async (person: Pick<Porthole, "call">) =>
  (await person.call("alert_list")).alerts.map(({ type }) => type);

test("a box's alerts reach the hub's webhooks and devices once, also those from while the hub was down", async () => {
  await using team = await startReceiver();
  await using own = await startReceiver();
  await using service = await startReceiver();
  await using fleet = await new Fleet().start();
  const { hub } = fleet;
  writeFileSync(join(hub.home, "config.yaml"), JSON.stringify({ alerts: { push_services: [service.url] } }));
  await hub.call("alert_save_webhook", { url: team.url, events: ["crash", "host_offline", "recovered"] });
  const phone = new PushDevice(service);
  await hub.call("alert_save_device", { ...phone.subscription, label: "Phone" });
  const box = await fleet.addBox("alpha", { config: own.config() });

  const { process_id } = await box.run("exit 1", { name: "api" });
  const path = `/processes?id=${process_id}&host=alpha`;
  const expected = { type: "crash", url: hub.url + path, process_id };
  expect(await team.alert("alpha: api crashed")).toMatchObject(expected);
  expect(await own.alert("api crashed")).toMatchObject(expected);
  expect(await phone.message("alpha: api crashed")).toMatchObject({ path });

  await hub.crash();
  await box.run("exit 2", { name: "worker" });
  await own.alert("worker");
  await box.crash();
  // The box first, or the hub might miss it for long enough to call it offline.
  await box.start();
  await hub.start();
  await team.alert("worker");

  await box.crash();
  expect(await team.alert("offline")).toMatchObject({
    type: "host_offline",
    url: `${hub.url}/hosts?q=alpha`,
  });
  await hub.crash();
  await hub.start();
  await box.start();
  await team.alert("back");
  expect(team.titles).toEqual([
    "alpha: api crashed with exit code 1",
    "alpha: worker crashed with exit code 2",
    "The box alpha is offline",
    "The box alpha is back",
  ]);
}, 120_000);

test("a hub lists and alerts of its boxes' requests, for those who may answer them there", async () => {
  await using fleet = await new Fleet().start();
  const { hub } = fleet;
  const open = await fleet.addBox("open");
  const capped = await fleet.addBox("capped", { args: ["--hub-role", "viewer"] });
  const viewer = await addPerson(hub, "viewer", "viewer");
  const ask = async (box: Porthole) => {
    const colleague = await addPerson(box, "colleague", "operator");
    const { process_id } = await colleague.call("launch_process", { command: "sleep 300" });
    const status = (await addAgent(box, "bot")).statusOf("kill_process", { process_id });
    await expect.poll(() => typesOn(box)).toContain("approval");
    return { status };
  };
  const [onCapped, onOpen] = [await ask(capped), await ask(open)];
  await capped.run("exit 1");
  await expect.poll(() => typesOn(hub)).toEqual(expect.arrayContaining(["approval", "crash"]));

  const { alerts } = await hub.call("alert_list");
  expect(alerts.filter(({ type }) => type === "approval")).toMatchObject([
    { title: "open: bot is waiting for approval" },
  ]);
  expect(await typesOn(viewer)).not.toContain("approval");
  await expect
    .poll(() => hub.call("host_list_approvals"))
    .toMatchObject({ approvals: [{ host: "open" }], unreachable: [] });
  const [{ approval_id }] = (await hub.call("host_list_approvals")).approvals;
  await hub.call("approval_decide", { approval_id, option_id: "allow_once" }, on("open"));
  expect(await onOpen.status).toBe(200);

  const [waiting] = (await capped.call("approval_list")).approvals;
  await capped.call("approval_decide", { approval_id: waiting.approval_id, option_id: "reject_once" });
  expect(await onCapped.status).toBe(403);
});
