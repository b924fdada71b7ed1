// Shows pushed alerts. It handles no fetch and caches nothing, so it can never serve an old dashboard.

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => {
  const { id, title, time, path } = event.data.json();
  // An open tab gives its own notification the same tag, so only one is shown.
  const options = { tag: id, timestamp: time, icon: "/icon-192.png", data: { path } };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(new URL(event.notification.data.path, self.location.origin).href));
});

/** A tab that shows something else is left alone, since someone may be typing in it. */
async function show(url) {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const tab = tabs.find((one) => one.url === url);
  await (tab ? tab.focus() : self.clients.openWindow(url));
}
