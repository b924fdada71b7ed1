/** Which server a command talks to, as its flags and the environment say. */
import { isAbsolute, resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Home } from "../store/home";
import { homeOf } from "./command";

export interface TargetFlags {
  home?: string;
  url?: string;
  token?: string;
  on?: string;
  project?: string;
}

export interface Target {
  server: Home | URL;
  token?: string;
  host?: string;
  project?: string;
}

/** For `porthole` itself too, so that they may come before the command's name. */
export function withServerOptions(command: Command): Command {
  return command
    .option("--url <url>", "talk to the server at this address, not the home's (default: $PORTHOLE_URL)")
    .option("--token <token>", "the token to send (default with a URL: $PORTHOLE_TOKEN)");
}

/** For a command that talks to a server. */
export function withTargetOptions(command: Command): Command {
  withServerOptions(command).option("--on <name>", "on a hub: the box to act on");
  if (command.options.some(({ long }) => long === "--project")) return command;
  return command.option(
    "--project <dir>",
    "the project's directory on the box (default with a URL: $PORTHOLE_PROJECT)",
  );
}

/** For a command that acts on this machine, and must not be taken to have acted on another. */
export function withoutTarget(command: Command): Command {
  // `fleet init` has a --url of its own, which its parent would take from it.
  if (command.commands.length === 0) command.addOption(new Option("--url <url>").hideHelp());
  return command.addOption(new Option("--token <token>").hideHelp()).hook("preAction", () => {
    const flags = command.optsWithGlobals<TargetFlags>();
    const limit = `\`porthole ${command.name()}\` acts only on the machine that it runs on`;
    if (flags.url !== undefined || flags.token !== undefined)
      throw new Error(`${limit}, so it takes no --url or --token. Run it on the box.`);
    if (urlIn(flags) !== undefined)
      throw new Error(
        `${limit}, but PORTHOLE_URL is set. Run it on the box, or give --home to mean this one.`,
      );
  });
}

export function targetOf(command: Command, instead?: TargetFlags): Target {
  const flags = { ...command.optsWithGlobals<TargetFlags>(), ...instead };
  if (flags.url !== undefined && flags.home !== undefined)
    throw new Error("--url and --home each name a server. Give only one of them.");
  if (flags.on === "") throw new Error("--on needs the name of a box.");
  const url = urlIn(flags);
  if (url === undefined) {
    // PORTHOLE_TOKEN is not read, because people export it for curl and for other servers.
    const token = flags.token === undefined ? undefined : parseToken(flags.token);
    return {
      server: homeOf(command),
      token,
      host: flags.on,
      project: flags.project && resolve(flags.project),
    };
  }

  const server = parseUrl(url, flags.url === undefined ? "PORTHOLE_URL" : "--url");
  const { token = process.env.PORTHOLE_TOKEN, project = process.env.PORTHOLE_PROJECT } = flags;
  if (!token) {
    const how = `\`porthole call token_create '{"label": "laptop"}'\` on the box makes one`;
    throw new Error(`${server.origin} needs a token. Set PORTHOLE_TOKEN, or give --token. ${how}.`);
  }
  if (project && !isAbsolute(project))
    throw new Error(
      `With a URL, the project must be an absolute directory on the box, and "${project}" is not.`,
    );
  return {
    server,
    token: parseToken(token),
    host: flags.on,
    project: project ? resolve(project) : undefined,
  };
}

/** A flag comes before a variable, so `--home` means the home's server whatever PORTHOLE_URL says. */
function urlIn({ url, home }: TargetFlags): string | undefined {
  return url ?? ((home === undefined && process.env.PORTHOLE_URL) || undefined);
}

/** No message quotes the text, which may be a sign-in link or a misplaced token. */
function parseUrl(text: string, source: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new Error(
      `${source} must be an address that starts with http:// or https://, such as https://box.example.com.`,
    );
  const url = new URL(text);
  if (url.href === `${url.origin}/`) return url;
  throw new Error(
    `${source} must be only the server's address, with no path, query or user. Try ${url.origin}.`,
  );
}

function parseToken(text: string): string {
  if (/^[!-~]+$/.test(text.trim())) return text.trim();
  throw new Error(
    "The token is empty, or has a space or another character that no token has. Copy it again.",
  );
}
