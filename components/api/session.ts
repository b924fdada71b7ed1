import type { Role } from "@/server/kernel/caller";
import type { ErrorCode } from "@/server/kernel/errors";
import { KEY_HEADER } from "@/shared/browser-key";
import { forgetDrafts } from "./drafts";
import { forgetKey, keepKey } from "./keys";
import { reach } from "./reach";

interface ErrorBody {
  error?: { code?: ErrorCode; message?: string };
}

export type Proof = { token: string } | { name: string; password: string };

export interface Invite {
  name: string;
  role: Role;
}

/** The server does not know the token, password or invite. */
export class NotRecognised extends Error {}

export async function signIn(proof: Proof): Promise<void> {
  await post("/login", proof);
}

export async function readInvite(code: string): Promise<Invite> {
  return (await (await post("/join", { code })).json()) as Invite;
}

/** Uses the invite up, and signs this browser in. */
export async function join(code: string, password: string): Promise<void> {
  await post("/join", { code, password });
}

export async function signOut(): Promise<void> {
  await post("/logout", {});
  forgetKey();
  await forgetDrafts();
  location.assign("/signin");
}

/** Has the browser save what an address gives. A link cannot show the key, so it shows a ticket for it. */
export async function download(address: string): Promise<void> {
  const { search } = new URL(address, location.origin);
  const { path } = (await (await post(`/ticket${search}`, { path: address })).json()) as { path: string };
  Object.assign(document.createElement("a"), { href: path, download: "" }).click();
}

async function post(path: string, body: object): Promise<Response> {
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await reach(path, request);
  const key = response.headers.get(KEY_HEADER);
  if (key) keepKey(key);
  if (response.ok) return response;
  const { error } = (await response.json().catch(() => ({}))) as ErrorBody;
  const message = error?.message ?? `The server answered with status ${response.status}.`;
  throw error?.code === "unauthenticated" ? new NotRecognised(message) : new Error(message);
}
