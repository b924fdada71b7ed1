/**
 * Dev servers refuse a Host or an Origin that they do not know, and they all know localhost. So an app is told its real
 * address only if that is under .localhost. Otherwise it is told localhost, and its redirects are turned back.
 */
import { isLoopbackHost, isWildcard } from "../../../../shared/loopback";
import type { Visit } from "../../../access/sites";
import { type Header, rewritten } from "../headers";
import { isUnderLocalhost } from "../origins";

const SET_HERE = /^(host|forwarded|x-forwarded-(host|proto|port|ssl|scheme)|x-preview-origin)$/;
const ABSOLUTE = /^(https?:)?\/\/(\[[^\]]*]|[^/?#:]*)(?::(\d+))?(?=[/?#]|$)/i;

export function headersForApp(headers: Header[], { url, origin }: Visit, port: number): Header[] {
  const told = isUnderLocalhost(url) ? origin : `http://localhost:${port}`;
  const [scheme = "", host = ""] = told.split("://");
  const passed = rewritten(headers, (name, value) => {
    if (SET_HERE.test(name)) return undefined;
    const isOwn = (name === "origin" || name === "referer") && `${value}/`.startsWith(`${origin}/`);
    return isOwn ? told + value.slice(origin.length) : value;
  });
  return [
    ["Host", host],
    ...passed,
    ["X-Forwarded-Host", host],
    ["X-Forwarded-Proto", scheme],
    ["X-Preview-Origin", origin],
  ];
}

export function headersFromApp(headers: Header[], { origin }: Visit, port: number): Header[] {
  return rewritten(headers, (name, value) => {
    if (name !== "location" && name !== "content-location") return value;
    const [start, , host = "", named] = ABSOLUTE.exec(value) ?? [];
    const isTheApp =
      Number(named) === port && (isLoopbackHost(host) || isWildcard(host.replace(/^\[|]$/g, "")));
    return start && isTheApp ? origin + value.slice(start.length) : value;
  });
}
