import type { StopReason } from "./supervision/launcher";
import type { Service } from "./supervision/service";

/** Each is stopped once those that depend on it are. */
export async function stopInOrder(services: Service[], why: StopReason): Promise<void> {
  const stops = new Map<Service, Promise<void> | undefined>();
  const stop = (service: Service): Promise<void> | undefined => {
    if (stops.has(service)) return stops.get(service);
    // Marked first, because definitions from before and after an edit may form a cycle.
    stops.set(service, undefined);
    const { name } = service.record.definition;
    const dependents = services.filter(({ record }) =>
      record.definition.dependsOn.some((one) => one.name === name),
    );
    stops.set(
      service,
      service.stop(why, Promise.all(dependents.flatMap((dependent) => stop(dependent) ?? []))),
    );
    return stops.get(service);
  };
  await Promise.all(services.flatMap((service) => stop(service) ?? []));
}
