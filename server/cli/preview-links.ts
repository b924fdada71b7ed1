import { isUp } from "../../shared/service-states";
import type { StackInfo } from "../plugins/stacks/schemas";
import type { Client } from "./client";
import { asPlainText } from "./print";

/** By its name or its command, a service of this kind is about to listen. */
const SERVER_NAME = /^web\b/;
const USES_A_PORT = /\$\{?PORT/;

/**
 * The addresses of these runs' previews, which are opened where they are not yet. The runs in `ahead` get one before
 * they have a port. A caller who may not open previews gets none.
 */
export async function previewLinks(
  client: Client,
  runIds: string[],
  ahead: string[] = [],
): Promise<Map<string, string[]>> {
  const listed =
    runIds.length > 0 && (await client.call("preview_list", { limit: 1000 }).catch(() => undefined));
  if (!listed) return new Map();
  const { ports } = await client.call("host_list_ports", {});

  const urlsOf = async (process_id: string): Promise<string[]> => {
    const known = listed.previews.filter((preview) => preview.process_id === process_id);
    const held = [...new Set(ports.filter((one) => one.process_id === process_id).map(({ port }) => port))];
    const urls: string[] = [];
    for (const port of held.length === 0 && ahead.includes(process_id) ? [undefined] : held) {
      const preview =
        known.find((one) => port === undefined || one.port === port) ??
        // The run may have ended since it was listed.
        (await client.call("preview_open", { process_id, port }).catch(() => undefined));
      if (preview) urls.push(preview.url);
    }
    return urls;
  };
  return new Map(await Promise.all(runIds.map(async (id) => [id, await urlsOf(id)] as const)));
}

export async function printServiceLinks(client: Client, stack: StackInfo): Promise<void> {
  const services = stack.services.flatMap(({ process_id: id, ...service }) =>
    id && isUp(service) ? { id, ...service } : [],
  );
  const ahead = services.filter(
    ({ name, command, state }) =>
      state === "running" && (SERVER_NAME.test(name) || USES_A_PORT.test(command)),
  );
  const links = await previewLinks(client, idsOf(services), idsOf(ahead));
  for (const { id, name } of services)
    for (const url of links.get(id) ?? []) console.log(asPlainText(`Open ${name}: ${url}`));
}

function idsOf(services: { id: string }[]): string[] {
  return services.map(({ id }) => id);
}
