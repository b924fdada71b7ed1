import type { OwnedProcess } from "./census";

/** Linux cuts a name to 15 characters. */
const CONTAINER_PROXY =
  /^(docker-proxy|dockerd|com\.docker\.|vpnkit|rootlesskit|rootlessport|slirp4netns|pasta|conmon|gvproxy|limactl|OrbStack)/;
const PROXY_OF_ONE_CONTAINER = /^(docker-proxy|rootlessport|conmon)/;

/** It listens on behalf of containers. */
export function servesContainers({ name }: OwnedProcess): boolean {
  return CONTAINER_PROXY.test(name);
}

/** It starts with the one container that it serves. */
export function servesOneContainer({ name }: OwnedProcess): boolean {
  return PROXY_OF_ONE_CONTAINER.test(name);
}

export function describeHolder(holder: OwnedProcess | undefined): string {
  if (!holder) return "a process that Porthole may not look into, such as another user's";
  if (!holder.run) return `${holder.name} (pid ${holder.pid}), which is not one of Porthole's runs`;
  const { name, process_id, started_by } = holder.run.info;
  return `"${name ?? holder.name}" (process ${process_id}), started by ${started_by.name} (${started_by.kind})`;
}
