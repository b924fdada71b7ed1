import type { ToolInputs } from "../api/client";
import { obtainPermission } from "./notification-setting";

type Subscription = Pick<ToolInputs["alert_save_device"], "endpoint" | "keys">;

/** Each list has first what also names itself as a later one. */
const BROWSERS = { Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" };
const SYSTEMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  Mac: "Mac",
  Windows: "Windows",
  Linux: "Linux",
};

/** Why this browser can get no pushes, if it cannot. */
export function pushObstacle(): string | undefined {
  if (!isSecureContext) return "Browsers allow pushes only over HTTPS or on localhost.";
  if ("serviceWorker" in navigator && "PushManager" in window) return undefined;
  return "This browser has no Web Push. On an iPhone or iPad, add Porthole to the Home Screen and open it there.";
}

/** Such as "Chrome on Android". */
export function deviceLabel(): string {
  const among = (names: Record<string, string>): string | undefined =>
    Object.entries(names).find(([sign]) => navigator.userAgent.includes(sign))?.[1];
  return [among(BROWSERS) ?? "A browser", among(SYSTEMS)].filter(Boolean).join(" on ");
}

export async function currentSubscription(): Promise<Subscription | null> {
  if (pushObstacle()) return null;
  const registration = await navigator.serviceWorker.getRegistration();
  const subscription = await registration?.pushManager.getSubscription();
  return subscription ? plain(subscription) : null;
}

/** Call it from a click, since a browser asks for permission only then. */
export async function subscribe(serverKey: () => Promise<string>): Promise<Subscription> {
  await obtainPermission();
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  const applicationServerKey = await serverKey();
  // An earlier one may have ended, or be for the key of another home.
  await (await pushManager.getSubscription())?.unsubscribe();
  return plain(await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }));
}

function plain(subscription: PushSubscription): Subscription {
  const { endpoint = "", keys: { p256dh = "", auth = "" } = {} } = subscription.toJSON();
  return { endpoint, keys: { p256dh, auth } };
}
