/** Settings that hold for all of this browser's tabs. */
const listeners = new Set<() => void>();

export function readSetting(key: string): string | null {
  return localStorage.getItem(key);
}

export function writeSetting(key: string, value: string): void {
  localStorage.setItem(key, value);
  // The browser tells only the other tabs.
  for (const listener of listeners) listener();
}

export function subscribeToSettings(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}
