import { basename, dirname } from "node:path";
import { messageOf } from "../../../kernel/errors";
import { limitServices, plainService, type Reading, type StackFormat } from "../definition";
import { type PackageScript, packageScripts } from "../package-scripts";

/** A package's scripts as services that start by name, so that they can have a stack's ports. */
export const packageJsonFormat: StackFormat = {
  id: "package-json",
  reads: (file) => basename(file) === "package.json",
  // Nearly every project has one, and few mean it as their stack.
  discover: () => [],

  load(reading) {
    const scripts = scriptsOf(reading);
    limitServices(reading, scripts.length);
    const services = scripts.map(({ name, command }) => ({
      ...plainService(name, command, dirname(reading.file)),
      terminal: true,
    }));
    return { services, defaultServices: [] };
  },
};

function scriptsOf(reading: Reading): PackageScript[] {
  reading.read(reading.file);
  try {
    return packageScripts(dirname(reading.file));
  } catch (error) {
    throw reading.error(reading, `its scripts cannot be read: ${messageOf(error)}`);
  }
}
