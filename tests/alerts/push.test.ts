import { createPublicKey, verify } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isPushService } from "../../server/plugins/alerts/delivery/push-services";
import { openDatabase } from "../support/database";
import { type Porthole, startPorthole } from "../support/porthole";
import { PushDevice } from "../support/push";
import { type Receiver, startReceiver } from "../support/receiver";
import { addAgent, addPerson } from "../support/team";

const trusting = (service: Receiver) => ({
  config: JSON.stringify({ alerts: { push_services: [service.url] } }),
});

async function addDevice(person: Pick<Porthole, "call">, service: Receiver, events = ["crash", "approval"]) {
  const device = new PushDevice(service);
  const { device_id } = await person.call("alert_save_device", {
    ...device.subscription,
    label: "Phone",
    events,
  });
  return Object.assign(device, { device_id });
}

test("a push is encrypted for its device, signed by the server, and outlasts a kill -9", async () => {
  await using service = await startReceiver();
  await using porthole = await startPorthole(trusting(service));
  const { public_key } = await porthole.call("alert_prepare_push");
  const phone = await addDevice(porthole, service);
  service.status = 503;
  const { process_id } = await porthole.run("exit 1", { name: "café" });
  await phone.message("café");
  await porthole.crash();
  service.status = 201;
  await porthole.start();

  const { headers, body } = await service.until(() => phone.requests.find(({ status }) => status === 201));
  expect(body.includes("crashed")).toBe(false);
  expect(phone.messages.at(-1)).toEqual({
    id: phone.messages[0].id,
    type: "crash",
    time: expect.any(Number),
    title: "café crashed with exit code 1",
    path: `/processes?id=${process_id}`,
  });
  expect(headers).toMatchObject({ "content-encoding": "aes128gcm", ttl: "86400", urgency: "high" });

  const [, signed, claims, signature, signer] = /^vapid t=([\w-]+\.([\w-]+))\.([\w-]+), k=(.+)$/.exec(
    headers.authorization,
  );
  expect(signer).toBe(public_key);
  const point = Buffer.from(public_key, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
  const key = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  const bytes = Buffer.from(signature, "base64url");
  expect(verify("sha256", Buffer.from(signed), { key, dsaEncoding: "ieee-p1363" }, bytes)).toBe(true);
  const { aud, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
  expect(aud).toBe(service.url);
  expect(exp * 1000 - Date.now()).toBeLessThanOrEqual(24 * 3600 * 1000);

  service.status = 410;
  await porthole.run("exit 1");
  await expect.poll(() => porthole.call("alert_list_devices")).toEqual({ devices: [] });
});

test("a person is pushed what they may see now, and nothing once they or their sign-in have gone", async () => {
  await using service = await startReceiver();
  await using porthole = await startPorthole(trusting(service));
  const people = [];
  for (const name of ["kept", "demoted", "removed", "revoked"]) {
    const person = await addPerson(porthole, name, "operator");
    people.push({ ...person, phone: await addDevice(person, service) });
  }
  const [kept, demoted, removed, revoked] = people;
  const choosy = await addDevice(kept, service, ["crash"]);
  await porthole.call("user_update", { user_id: demoted.user_id, role: "viewer" });
  await expect.poll(async () => (await demoted.call("whoami")).role).toBe("viewer");
  await porthole.call("user_remove", { user_id: removed.user_id });
  await porthole.call("token_revoke", { token_id: revoked.token_id });

  const agent = await addAgent(porthole, "bot", kept.user_id);
  const stopping = agent.statusOf("kill_process", {
    process_id: await porthole.launch("sleep 300 # hunter2"),
  });
  await kept.phone.message("approval");
  const [{ approval_id }] = (await porthole.call("approval_list")).approvals;
  await porthole.call("approval_decide", { approval_id, option_id: "reject_once" });
  await stopping;
  await porthole.run("exit 1", { name: "api" });
  for (const phone of [kept.phone, demoted.phone, choosy]) await phone.message("api");

  const crash = "api crashed with exit code 1";
  expect(kept.phone.titles).toEqual(["bot is waiting for approval", crash]);
  expect([demoted.phone.titles, choosy.titles]).toEqual([[crash], [crash]]);
  expect([removed.phone.titles, revoked.phone.titles]).toEqual([[], []]);
  expect((await demoted.call("alert_list")).alerts.map(({ type }) => type)).not.toContain("approval");
  for (const tool of ["alert_test_device", "alert_remove_device"])
    expect(await demoted.statusOf(tool, { device_id: kept.phone.device_id })).toBe(404);
  const records = JSON.stringify(await porthole.call("audit_list")) + porthole.read("logs/server.log");
  expect(records).not.toContain(kept.phone.subscription.endpoint);
  expect(records).not.toContain(kept.phone.subscription.keys.auth);
});

test("a viewer's endpoint cannot make the server call what an admin has not listed", async () => {
  await using service = await startReceiver();
  await using internal = await startReceiver();
  await using porthole = await startPorthole(trusting(service));
  const viewer = await addPerson(porthole, "viewer", "viewer");
  await expect(addDevice(viewer, internal)).rejects.toThrow(
    `${internal.url} is not a push service that Porthole knows`,
  );
  const { endpoint, keys } = new PushDevice(service).subscription;
  const offCurve = { ...keys, p256dh: Buffer.alloc(65, 4).toString("base64url") };
  expect(await viewer.statusOf("alert_save_device", { endpoint, keys: offCurve, label: "x" })).toBe(400);

  const { device_id } = await addDevice(viewer, service);
  Object.assign(service, { status: 307, headers: { location: internal.url } });
  expect(await viewer.call("alert_test_device", { device_id })).toMatchObject({ success: false });
  expect(internal.requests).toEqual([]);

  writeFileSync(join(porthole.home, "config.yaml"), "{}");
  await expect
    .poll(async () => (await viewer.call("alert_test_device", { device_id })).error_message)
    .toContain("is not a push service");
});

test.for([
  ["https://fcm.googleapis.com/fcm/send/a", true],
  ["https://updates.push.services.mozilla.com/wpush/v2/a", true],
  ["https://web.push.apple.com/a", true],
  ["https://wns2-par02p.notify.windows.com/w/?token=a", true],
  ["http://fcm.googleapis.com/a", false],
  ["https://fcm.googleapis.com:8443/a", false],
  ["https://fcm.googleapis.com.example.com/a", false],
  ["https://fcm.googleapis.com@example.com/a", false],
  ["https://example.com/web.push.apple.com", false],
  ["https://notpush.apple.com/a", false],
] as const)("whether %s is a browser's push service: %s", ([endpoint, isOne]) => {
  expect(isPushService(endpoint, [])).toBe(isOne);
});

test("a device is told before its sign-in expires", async () => {
  await using service = await startReceiver();
  await using porthole = await startPorthole(trusting(service));
  const ann = await addPerson(porthole, "ann", "viewer");
  const phone = await addDevice(ann, service);
  await porthole.stop();
  {
    using database = openDatabase(porthole);
    const tomorrow = new Date(Date.now() + 24 * 3600 * 1000).toISOString();
    database.prepare("UPDATE Credential SET expiresAt = ? WHERE userId = ?").run(tomorrow, ann.user_id);
  }
  await porthole.start();
  expect(await phone.message("end soon")).toMatchObject({ type: "sign_in_ending" });
});
