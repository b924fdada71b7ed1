/** A tab outlives the build that it came from, whose files are then gone. */
import { wouldLoseSomething } from "./unsaved";

const RETRY_MS = 1000;
const ASSETS = "script[src], link[rel=stylesheet]";

/** The page that this document was served as. The address has moved on since. */
const servedAs = (): string => performance.getEntriesByType("navigation")[0]?.name ?? location.href;

/** An asset's name changes with its content, and with the content of all that it loads. */
async function isOutdated(): Promise<boolean> {
  const response = await fetch(new URL(servedAs()).pathname).catch(() => undefined);
  if (!response?.ok) return false;
  const latest = new DOMParser().parseFromString(await response.text(), "text/html");
  const loaded = new Set(assetsOf(document));
  return assetsOf(latest).some((asset) => !loaded.has(asset));
}

function assetsOf(page: Document): (string | null)[] {
  return Array.from(
    page.querySelectorAll(ASSETS),
    (tag) => tag.getAttribute("src") ?? tag.getAttribute("href"),
  );
}

/** Loads the page again if the server has another build, once that would lose nothing. */
export async function reloadIfUpgraded(): Promise<void> {
  if (!(await isOutdated())) return;
  while (wouldLoseSomething()) await new Promise((waited) => setTimeout(waited, RETRY_MS));
  // With the server away again, a reload would end at the browser's error page.
  if (await isOutdated()) location.reload();
}
