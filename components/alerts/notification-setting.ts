import { useSyncExternalStore } from "react";
import { toast } from "sonner";
import { readSetting, subscribeToSettings, writeSetting } from "./browser-settings";

const STORAGE_KEY = "porthole.notify";

/** It takes both the browser's permission and a yes here, which holds for all this browser's tabs. */
function notificationsAreOn(): boolean {
  return (
    "Notification" in window && Notification.permission === "granted" && readSetting(STORAGE_KEY) === "on"
  );
}

export function useNotificationsAreOn(): boolean {
  return useSyncExternalStore(subscribeToSettings, notificationsAreOn);
}

interface Notice {
  /** A notification replaces the last with its tag, so several tabs make only one. */
  tag: string;
  title: string;
}

/** Raises a browser notification, if they are on. A click on it brings this tab forward. */
export function notify({ tag, title }: Notice, onClick: () => unknown): Notification | undefined {
  if (!notificationsAreOn()) return undefined;
  try {
    const notification = new Notification(title, { tag });
    notification.addEventListener("click", () => {
      focus();
      onClick();
    });
    return notification;
  } catch {
    // Phones allow notifications only from a service worker.
    toast(title, { id: tag });
    return undefined;
  }
}

export async function setNotifications(on: boolean): Promise<void> {
  if (on) await obtainPermission();
  writeSetting(STORAGE_KEY, on ? "on" : "off");
}

export async function obtainPermission(): Promise<void> {
  if (!isSecureContext) throw new Error("Browsers allow notifications only over HTTPS or on localhost.");
  if (!("Notification" in window)) throw new Error("This browser has no notifications.");
  if ((await Notification.requestPermission()) === "granted") return;
  throw new Error("The browser has not allowed notifications. Allow them in its settings for this site.");
}
