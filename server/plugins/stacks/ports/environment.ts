import type { EnvironmentLayer, Reading, ServiceDefinition } from "../definition";

/**
 * Gives a service the named ports, which nothing in its files may set. They are in the definition so that a change of
 * port shows as an edit, and come first so that the other layers can refer to them.
 */
export function withNamedPorts(service: ServiceDefinition, reading: Reading): ServiceDefinition {
  const { portVariables: ports } = reading;
  if (Object.keys(ports).length === 0) return service;
  const withoutPorts = (entries: Record<string, string>): Record<string, string> => {
    const set = Object.keys(entries).filter(
      (name) => Object.hasOwn(ports, name) && entries[name] !== ports[name],
    );
    for (const name of set) reading.warn(reading, `${name} is Porthole's to set, and is ignored.`);
    return Object.fromEntries(Object.entries(entries).filter(([name]) => !set.includes(name)));
  };
  const layers = service.environment.map((layer): EnvironmentLayer => {
    if ("values" in layer) return { values: withoutPorts(layer.values) };
    return "commands" in layer ? { ...layer, commands: withoutPorts(layer.commands) } : layer;
  });
  return { ...service, environment: [{ values: ports }, ...layers] };
}
