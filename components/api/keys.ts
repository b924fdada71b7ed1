/** This browser's keys: one for its sign-in, and one for each share link. Only this origin can read its storage. */
const OWN = "porthole.key";
const LAST_LINK = `${OWN}.last`;

/**
 * A sign-in link ends at an address with `#key=…`. This runs before any other script, so the key is kept even if the
 * tab is closed at once, and the router never sees it.
 */
export const TAKE_KEY_SCRIPT = `{
  const key = /^#key=([\\w-]+)$/.exec(location.hash)?.[1];
  const share = new URLSearchParams(location.search).get("share");
  if (key) {
    history.replaceState(null, "", location.pathname + location.search);
    for (const name of share ? ["${OWN}." + share, "${LAST_LINK}"] : ["${OWN}"]) localStorage.setItem(name, key);
  }
}`;

/** A request with `?share=ID` is made as that link alone. It is read each time, since another tab may sign in. */
export function keyFor(address: string | URL): string | null {
  const share = new URL(address, location.origin).searchParams.get("share");
  if (share) return localStorage.getItem(`${OWN}.${share}`);
  return localStorage.getItem(OWN) ?? localStorage.getItem(LAST_LINK);
}

/** Otherwise this browser has at most opened a share link. */
export function hasOwnKey(): boolean {
  return localStorage.getItem(OWN) !== null;
}

export function keepKey(key: string): void {
  localStorage.setItem(OWN, key);
}

export function forgetKey(): void {
  localStorage.removeItem(OWN);
}
