import { serialize } from "cookie";
import { hashOf } from "../../../access/credentials";

const MAX_AGE_SECONDS = 400 * 24 * 3600;
const PASS = /^(__Host-)?porthole_preview_\w+$/;
/** Ends the name under which a browser keeps an app's cookie, where previews share a host. */
const TAG = /\.porthole-([\da-f]{8})$/;

/** One preview's cookies: its pass, which the app never sees, and the app's own, which stay with this preview. */
export class Cookies {
  readonly #tag: string;
  readonly #passName: string;

  constructor(
    name: string,
    private readonly dashboardCookie: string,
    private readonly place: { isSecure: boolean; sharesHost: boolean },
  ) {
    this.#tag = hashOf(`${dashboardCookie} ${name}`).slice(0, 8);
    // With the prefix, no page on a neighbouring name can set it.
    this.#passName = `${place.isSecure ? "__Host-" : ""}porthole_preview_${this.#tag}`;
  }

  /** A script may have set another of the same name. */
  passesIn(header = ""): string[] {
    const pairs = pairsOf(header).filter((pair) => nameOf(pair) === this.#passName);
    return pairs.map((pair) => pair.slice(this.#passName.length + 1));
  }

  settingPass(pass: string): string {
    const options = { httpOnly: true, path: "/", sameSite: "lax", maxAge: MAX_AGE_SECONDS } as const;
    return serialize(this.#passName, pass, { ...options, secure: this.place.isSecure });
  }

  /** The Cookie header that the app gets. */
  forApp(header: string): string | undefined {
    const pairs = pairsOf(header).flatMap((pair) => {
      const name = nameOf(pair);
      const tag = TAG.exec(name)?.[1];
      if (this.#isPortholes(name) || (tag && tag !== this.#tag)) return [];
      return name.replace(TAG, "") + pair.slice(name.length);
    });
    return pairs.join("; ") || undefined;
  }

  /** The Set-Cookie header that the browser gets. One that scripts read keeps its name, or they would not find it. */
  fromApp(header: string): string | undefined {
    const [pair = "", ...attributes] = header.split(";");
    const name = nameOf(pair);
    // A browser sends a cookie without a name as its value alone, which may look like any other.
    if (name === "" || this.#isPortholes(name) || TAG.test(name)) return undefined;
    const own = attributes.filter((attribute) => nameOf(attribute).toLowerCase() !== "domain");
    const isHidden = own.some((attribute) => nameOf(attribute).toLowerCase() === "httponly");
    const tagged = this.place.sharesHost && isHidden ? pair.replace(name, () => this.#tagged(name)) : pair;
    return [tagged, ...own].join(";");
  }

  /** Apps often leave HttpOnly out when they clear a cookie, so the tagged one is cleared beside the plain one. */
  alsoCleared(header: string): string | undefined {
    const expires = /;\s*expires=([^;]+)/i.exec(header)?.[1];
    const isClearing = /;\s*max-age=(0|-\d+)\s*(;|$)/i.test(header) || Date.parse(expires ?? "") < Date.now();
    if (!this.place.sharesHost || !isClearing || /;\s*httponly/i.test(header)) return undefined;
    return this.fromApp(`${header}; HttpOnly`);
  }

  #tagged(name: string): string {
    return `${name}.porthole-${this.#tag}`;
  }

  #isPortholes(name: string): boolean {
    return name.startsWith(this.dashboardCookie) || PASS.test(name);
  }
}

/** Not `trim`, which takes the last byte of an "à" for a space. */
function pairsOf(header: string): string[] {
  return header.split(/;[ \t]*/).filter(Boolean);
}

function nameOf(pair: string): string {
  return (pair.split("=", 1)[0] ?? "").trim();
}
