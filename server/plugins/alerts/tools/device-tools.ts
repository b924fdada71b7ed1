import { ECDH } from "node:crypto";
import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import { PEOPLE } from "../alerts";
import type { Devices } from "../delivery/devices";
import { deliveryInfo, testOutcome } from "../schemas";
import { chosenEvents, httpUrl } from "../settings";

/** A hub's users add their devices to the hub, which gets its boxes' alerts. */
const OWN_DEVICES = { ...PEOPLE, toolset: "alerts", localOnly: true } as const;

const deviceId = z.string().min(1).max(64);
const events = chosenEvents.optional().describe("By default, all.");

// RFC 8291 sets both sizes: an uncompressed point of 65 bytes, and a secret of 16.
const subscriptionKeys = z.strictObject({
  p256dh: z.string().max(100).refine(isPublicKey, "expected a P-256 public key, in base64url"),
  auth: z.string().regex(/^[\w-]{22}(==)?$/, "expected 16 bytes, in base64url"),
});

export const deviceTools = (devices: Devices) => ({
  alert_prepare_push: defineTool({
    ...OWN_DEVICES,
    name: "alert_prepare_push",
    description: "Give the key with which a browser subscribes to Web Push. It is made at the first call.",
    effect: "write",
    additive: true,
    input: z.strictObject({}),
    output: z.object({ public_key: z.string() }),
    run: async () => ({ public_key: (await devices.serverKeys()).publicKey }),
  }),

  alert_save_device: defineTool({
    ...OWN_DEVICES,
    name: "alert_save_device",
    description: "Push the caller's alerts to a browser's subscription, for as long as this sign-in lasts.",
    effect: "write",
    secretFields: ["endpoint", "keys"],
    input: z.strictObject({
      endpoint: httpUrl,
      keys: subscriptionKeys,
      label: z.string().trim().min(1).max(100),
      events,
    }),
    output: z.object({ device_id: z.string() }),
    run: async (device, { caller }) => ({ device_id: await devices.add(device, caller) }),
  }),

  alert_list_devices: defineTool({
    ...OWN_DEVICES,
    name: "alert_list_devices",
    description: "List the devices that the caller gets pushes on.",
    effect: "read",
    input: z.strictObject({}),
    output: z.object({
      devices: z.array(
        deliveryInfo.extend({
          device_id: z.string(),
          label: z.string(),
          public_key: z.string().describe("Its p256dh, by which a browser knows its own."),
          events,
        }),
      ),
    }),
    run: (_input, { caller }) => ({
      devices: devices.listFor(caller).map(({ id, device }) => ({
        device_id: id,
        label: device.label,
        public_key: device.keys.p256dh,
        events: device.events,
        ...devices.courierOf(id, caller).info,
      })),
    }),
  }),

  alert_remove_device: defineTool({
    ...OWN_DEVICES,
    name: "alert_remove_device",
    description: "Stop pushing to one of the caller's devices.",
    effect: "write",
    input: z.strictObject({ device_id: deviceId }),
    output: z.object({}),
    async run({ device_id }, { caller }) {
      await devices.remove(device_id, caller);
      return {};
    },
  }),

  alert_test_device: defineTool({
    ...OWN_DEVICES,
    name: "alert_test_device",
    description: "Push a test message to one of the caller's devices, and say whether its service took it.",
    effect: "write",
    additive: true,
    input: z.strictObject({ device_id: deviceId }),
    output: testOutcome,
    run: ({ device_id }, { caller }) => devices.courierOf(device_id, caller).test(),
  }),
});

function isPublicKey(text: string): boolean {
  try {
    return ECDH.convertKey(text, "prime256v1", "base64url", "base64url") === text.replace(/=$/, "");
  } catch {
    return false;
  }
}
