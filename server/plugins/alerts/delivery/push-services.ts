/** Those of Chrome and Chromium, Firefox, Safari and Edge. */
const BROWSERS_OWN =
  /^(fcm\.googleapis\.com|jmt\d+\.google\.com|[\w.-]+\.(push\.services\.mozilla|push\.apple|notify\.windows)\.com)$/;

/**
 * Any viewer may give an endpoint, so the server calls only the services that it knows, and those whose origins an
 * admin has listed. Unlike a check of addresses, this holds whatever a name of the viewer's own resolves to.
 */
export function isPushService(endpoint: string, listed: readonly string[]): boolean {
  const { origin, protocol, host, username, password } = new URL(endpoint);
  if (username || password) return false;
  return (
    (protocol === "https:" && BROWSERS_OWN.test(host)) || listed.some((url) => new URL(url).origin === origin)
  );
}
