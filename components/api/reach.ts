import { KEY_HEADER } from "@/shared/browser-key";
import { keyFor } from "./keys";

/** `fetch`, with this browser's key, and a message fit to show when nothing answers. */
export async function reach(address: string, request: RequestInit = {}): Promise<Response> {
  const headers = new Headers(request.headers);
  const key = keyFor(address);
  if (key) headers.set(KEY_HEADER, key);
  try {
    return await fetch(address, { ...request, headers });
  } catch (cause) {
    throw new Error("Porthole cannot be reached. Check that its server is running.", { cause });
  }
}
