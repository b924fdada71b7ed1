// Shows pushed alerts. It handles no fetch and caches nothing, so it can never serve an old dashboard.
/// <reference lib="webworker" />

/** @typedef {{ id: string, title: string, time: number, path: string }} Push */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

worker.addEventListener("install", () => void worker.skipWaiting());

worker.addEventListener("push", (event) => {
  /** @type {Push} */
  const { id, title, time, path } = event.data?.json() ?? {};
  // An open tab gives its own notification the same tag, so only one is shown.
  const options = { tag: id, timestamp: time, icon: "/icon-192.png", data: path };
  event.waitUntil(worker.registration.showNotification(title, options));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(new URL(String(event.notification.data), worker.location.origin).href));
});

/**
 * A tab that shows something else is left alone, since someone may be typing in it.
 * @param {string} url
 */
async function show(url) {
  const tabs = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const tab = tabs.find((one) => one.url === url);
  await (tab ? tab.focus() : worker.clients.openWindow(url));
}
