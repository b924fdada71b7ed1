import type { ExtensionModel, ServiceModel } from "../explorer/plugin";

const SERVICE_AREAS = new Map<string, ServiceModel["area"]>([
  ["com.intellij.applicationService", "application"],
  ["com.intellij.projectService", "project"],
  ["com.intellij.moduleService", "module"],
]);
const PRELOAD_MODES = new Map<string | undefined, ServiceModel["preload"]>([
  ["true", "TRUE"],
  ["await", "AWAIT"],
  ["notHeadless", "NOT_HEADLESS"],
  ["notLightEdit", "NOT_LIGHT_EDIT"],
]);
/** In order of preference. Failing these, the point's `<with>` says which property it is. */
const CLASS_PROPERTIES = [
  "implementation",
  "implementationClass",
  "serviceImplementation",
  "factoryClass",
  "instance",
  "class",
  "className",
  "provider",
];

/** An extension as its XML gives it, whether that was read from a jar or from a running IDE. */
export function extensionOf(
  pointName: string,
  { point, ...properties }: Record<string, string>,
): ExtensionModel {
  return {
    extension_point_name: point ?? pointName,
    name: properties.id,
    effective_class: CLASS_PROPERTIES.map((property) => properties[property]).find(Boolean),
    additional_attributes: properties,
  };
}

/** Empty unless it extends one of the three points for services. */
export function serviceOf({
  extension_point_name,
  additional_attributes: attributes,
}: ExtensionModel): ServiceModel[] {
  const area = SERVICE_AREAS.get(extension_point_name);
  if (!area) return [];
  return [
    {
      interface_class: attributes.serviceInterface,
      implementation_class: attributes.serviceImplementation ?? attributes.serviceInterface ?? "",
      test_service_implementation: attributes.testServiceImplementation,
      headless_implementation: attributes.headlessImplementation,
      area,
      preload: PRELOAD_MODES.get(attributes.preload) ?? "FALSE",
      client: attributes.client,
      os: attributes.os,
      overrides: attributes.overrides === "true",
      configuration_schema_key: attributes.configurationSchemaKey,
      source: "xml",
    },
  ];
}
