import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { join as shellWords } from "shlex";
import { messageOf, PortholeError } from "../kernel/errors";
import type { FleetDirectory } from "../plugins/fleet/setup/directory";
import { findProgram } from "../system/find-program";
import { withTypedFlags } from "./advice";
import { defineCommand, type Example, homeOf } from "./command";

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

interface InitFlags {
  url: string;
  tlsCert?: string;
  tlsKey?: string;
  tlsCa?: string;
}

export function fleetCommand(): Command {
  return defineCommand("fleet", "Set up NATS and the credentials with which boxes join a hub.", [
    ["fleet init", "to try it on one machine"],
    ["fleet add build-1", "for each box"],
  ])
    .addCommand(
      subcommand("init", "Write a nats-server configuration and the hub's credentials.", [
        ["fleet init --url nats://hub.example:4222", "on the box that will be the hub"],
      ])
        .option("--url <url>", "where the boxes will reach NATS", "nats://127.0.0.1:4222")
        .option("--tls-cert <file>", "have NATS serve TLS with this PEM certificate chain")
        .option("--tls-key <file>", "and this PEM key")
        .option("--tls-ca <file>", "the authority that signed it, unless that is a public one")
        .action(init),
    )
    .addCommand(
      subcommand("add", "Write a box's credentials, and print the command with which it joins.", [
        ["fleet add build-1", "then copy its credentials to that box"],
      ])
        .argument("<name>", "the box's name")
        .action(add),
    )
    .addCommand(
      subcommand("remove", "Withdraw a box's credentials.", [
        ["fleet remove build-1", "then have NATS reload"],
      ])
        .argument("<name>", "the box's name")
        .action(remove),
    );
}

function subcommand(name: string, description: string, examples: Example[]): Command {
  return defineCommand(name, description, examples).option(
    "--dir <dir>",
    "the fleet's folder (default: fleet in the home)",
  );
}

async function directoryOf(command: Command): Promise<FleetDirectory> {
  const { FleetDirectory } = await import("../plugins/fleet/setup/directory");
  return new FleetDirectory(command.opts<{ dir?: string }>().dir ?? homeOf(command).path("fleet"));
}

async function init(flags: InitFlags, command: Command): Promise<void> {
  const directory = await directoryOf(command);
  const { url } = directory.create(flags.url, await tlsOf(flags));
  console.log(
    withTypedFlags(`Start NATS, then the hub:

  ${shellWords([natsServer(), "-c", directory.configPath])}
  ${shellWords(["porthole", "serve", "--hub", "--nats", url, "--credentials", directory.hubPath])}

If Porthole is already serving, end that server first: its processes keep running.
Then add each box with \`porthole fleet add NAME\`.`),
  );
}

async function add(typedName: string, _flags: object, command: Command): Promise<void> {
  const directory = await directoryOf(command);
  const { name, url } = directory.add(typedName);
  const path = directory.boxPath(name);
  console.log(`${reloadAdvice(directory)}

Copy ${path} to the box, and keep it secret. Then run there, with the path of the copy:

  ${shellWords(["porthole", "serve", "--nats", url, "--name", name, "--credentials", path])}

If Porthole is already serving there, end that server first: its processes keep running.
To try a box on the hub's own machine, give it a --home and a --port of its own.`);
}

async function remove(name: string, _flags: object, command: Command): Promise<void> {
  const directory = await directoryOf(command);
  directory.remove(name);
  console.log(reloadAdvice(directory));
}

/** Debian installs it where only root's PATH looks. */
function natsServer(): string {
  return (!findProgram("nats-server") && findProgram("/usr/sbin/nats-server")) || "nats-server";
}

function reloadAdvice({ pidPath }: FleetDirectory): string {
  const reload = shellWords([natsServer(), "--signal", `reload=${pidPath}`]);
  return `If NATS is running, have it read the change:\n\n  ${reload}`;
}

async function tlsOf({
  tlsCert,
  tlsKey,
  tlsCa,
}: InitFlags): Promise<Parameters<FleetDirectory["create"]>[1]> {
  if (!tlsCert && !tlsKey && !tlsCa) return undefined;
  if (!tlsCert || !tlsKey)
    throw new PortholeError("invalid_input", "TLS needs both --tls-cert and --tls-key.");
  const paths = { cert: resolve(tlsCert), key: resolve(tlsKey) };
  (await import("../gateway/endpoints")).readTlsFiles(paths);
  return { ...paths, ca: tlsCa && readAuthority(tlsCa) };
}

/** Only the certificates, since they go to every box and their file may hold a key too. */
function readAuthority(file: string): string {
  try {
    const content = readFileSync(file);
    const certificates = content.toString().match(PEM_CERTIFICATE) ?? [content];
    return certificates.map((certificate) => new X509Certificate(certificate).toString()).join("");
  } catch (error) {
    throw new PortholeError(
      "invalid_input",
      `Cannot use ${file} (${messageOf(error)}). It must be a PEM certificate.`,
    );
  }
}
