import type { Command } from "commander";
import { Client } from "./client";
import { ensureServer } from "./ensure-server";
import { type TargetFlags, targetOf } from "./target";

/** A client of the server that a command's flags and the environment name. `instead` replaces a flag. */
export function connect(command: Command, instead?: TargetFlags): Client {
  const { server, ...options } = targetOf(command, instead);
  return new Client(server, options);
}

/** Starts the server first, if it is a home's and is down. */
export async function connectOrStart(command: Command): Promise<Client> {
  const client = connect(command);
  await ensureServer(client.server);
  return client;
}

/**
 * For a command that stops or changes something, which an agent may do unasked only in its own project. The owner needs
 * no directory, and may be clearing up from one that has been deleted.
 */
export function connectToChange(command: Command): Client {
  const client = connect(command);
  return client.options.token === undefined ? client : client.fromHere();
}
