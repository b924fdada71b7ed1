import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { PortholeError } from "../../kernel/errors";
import { looseTextOf, readTextFile } from "../../store/text-file";
import { overInherited } from "../processes/plugin";
import {
  folderOf,
  type Place,
  type Reading,
  type StackDefinition,
  type StackFormat,
  type StackSource,
} from "./definition";
import { digestOfEnvFile, envFilesOf } from "./env-files";
import { warnOfOverrides, warnOfPortsSetIn } from "./formats/dotenv-file";
import { findCycle } from "./graph";
import { PortChoice, type PortClaim } from "./ports/choice";
import { withNamedPorts } from "./ports/environment";
import { manifestsOf } from "./ports/manifests";
import { portNamesIn, portVariable, warningsOfNamesIn } from "./ports/variables";

const MAX_FILLED_IN_MB = 16;
const MAX_WARNINGS = 200;
const MAX_NAMED_PORTS = 100;
/** A file that makes up a new name at each reading must not be read for ever. */
const MAX_READINGS = 5;

export interface LoadedStack extends StackDefinition {
  format: string;
  overrides: string[];
  warnings: string[];
  /** The digest of each env_file, by its path. */
  envFiles: Record<string, string>;
  ports: PortClaim[];
}

const at = ({ file, line }: Place): string => (line === undefined ? file : `${file}, line ${line}`);
const errorAt = (place: Place, message: string): Error =>
  new PortholeError("invalid_input", `${at(place)}: ${message}`);

/** Reads and checks a stack, and runs nothing. `onFile` hears of each file before it is looked for. */
export function loadStack(
  formats: StackFormat[],
  source: StackSource,
  onFile = (_file: string): void => {},
  choice = new PortChoice(source.file),
): LoadedStack {
  const names = new Set<string>();
  const onText = (text: string): void => {
    for (const name of portNamesIn(text)) names.add(name);
  };
  // Only a reading tells which files there are, and so which ports they name. The next one has their numbers.
  for (let readings = 1; readings <= MAX_READINGS && names.size <= MAX_NAMED_PORTS; readings += 1) {
    const known = names.size;
    try {
      const loaded = readStack(formats, source, { onFile, onText, ports: choice.begin([...names]) });
      if (names.size === known) return loaded;
    } catch (error) {
      if (names.size === known) throw error;
    }
  }
  throw errorAt(
    source,
    `it names more than ${MAX_NAMED_PORTS} ports, or other ports each time that it is read.`,
  );
}

function readStack(
  formats: StackFormat[],
  source: StackSource,
  {
    onFile,
    onText,
    ports,
  }: { onFile: (file: string) => void; onText: (text: string) => void; ports: PortChoice },
): LoadedStack {
  const format = formats.find((candidate) => candidate.reads(source.file));
  if (!format) {
    throw errorAt(
      source,
      "this is not named like a stack file: a process-compose or Docker Compose .yaml, a Procfile, a tasks.json or a pm2 ecosystem.config.js.",
    );
  }
  const findsOverrides = source.findsOverrides && format.hasOverrideFiles;
  if (findsOverrides) onFile(dirname(source.file));
  const overrides = findsOverrides ? overridesBeside(formats, source.file) : source.overrides;
  const warnings = new Set<string>();
  const dependencyPlaces = new Map<string, Place>();
  const edge = (service = "", dependency = ""): string => JSON.stringify([service, dependency]);
  let spent = 0;
  const portVariables = Object.fromEntries(
    ports.claims.map(({ name, port }) => [portVariable(name), String(port)]),
  );
  const findPorts = (file: string, text: string): void => {
    onText(text);
    for (const warning of warningsOfNamesIn(text)) reading.warn({ file }, warning);
  };
  const reading: Reading = {
    ...source,
    overrides,
    // A shell inside another stack's service has that stack's ports, which must lose.
    variables: { ...overInherited(source.profile ?? {}, source.environment), ...portVariables },
    portVariables,
    portFor: (process, usual, count) => ports.forProcess(process, usual, count),
    readIfPresent(file) {
      onFile(file);
      const text = readTextFile(file);
      findPorts(file, text ?? "");
      return text;
    },
    read(file, askedAt) {
      const text = reading.readIfPresent(file);
      if (text !== undefined) return text;
      throw askedAt
        ? errorAt(askedAt, `${file} does not exist.`)
        : new PortholeError(
            "not_found",
            `${file} does not exist. Give a stack file, or the directory that has one.`,
          );
    },
    follow(file) {
      onFile(file);
      findPorts(file, looseTextOf(file));
    },
    warn: (place, message) => void warnings.add(`${at(place)}: ${message}`),
    error: errorAt,
    spend(characters) {
      spent += characters;
      if (spent <= MAX_FILLED_IN_MB * 2 ** 20) return;
      throw errorAt(
        source,
        `with all that it fills in and repeats, it is over the limit of ${MAX_FILLED_IN_MB} MB.`,
      );
    },
    noteDependency: (service, dependency, place) =>
      void dependencyPlaces.set(edge(service, dependency), place),
  };

  const stack = format.load(reading);
  const placeOf = (service?: string, dependency?: string): Place =>
    dependencyPlaces.get(edge(service, dependency)) ?? source;

  if (source.envName && !stack.envNames) {
    throw errorAt(
      source,
      "only a pm2 file has sets of variables to choose from. Leave out --env, or env_name in a tool.",
    );
  }
  if (stack.services.length === 0) throw errorAt(source, "it defines nothing to run.");
  const names = new Set(stack.services.map(({ name }) => name));
  for (const { name, dependsOn } of stack.services) {
    const unknown = dependsOn.find((dependency) => !names.has(dependency.name))?.name;
    if (unknown !== undefined)
      throw errorAt(placeOf(name, unknown), `${name} depends on ${unknown}, which is not defined.`);
  }
  const cycle = findCycle(stack.services);
  if (cycle)
    throw errorAt(placeOf(cycle[0], cycle[1]), `the dependencies form a cycle: ${cycle.join(" → ")}.`);

  const envFiles = [...new Set(stack.services.flatMap(envFilesOf))].map((file): [string, string] => {
    reading.follow(file);
    warnOfOverrides(file, reading);
    warnOfPortsSetIn(file, reading);
    return [file, digestOfEnvFile(file)];
  });
  // Naming a port in .env gives the stack that port, even in a format that does not load the file.
  for (const file of [join(folderOf(source.file), ".env"), ...manifestsOf(stack.services)])
    reading.follow(file);
  const services = stack.services.map((service) => withNamedPorts(service, reading));

  const listed = [...warnings].slice(0, MAX_WARNINGS);
  if (warnings.size > MAX_WARNINGS)
    listed.push(`${warnings.size - MAX_WARNINGS} more warnings are left out.`);

  const whole = {
    ...stack,
    services,
    ports: ports.claims,
    format: format.id,
    overrides,
    warnings: listed,
    envFiles: Object.fromEntries(envFiles),
  };
  // Through JSON, so that a definition equals itself after it has been stored.
  return JSON.parse(JSON.stringify(whole)) as LoadedStack;
}

/** The override files that a file's own tool would merge over it unasked. */
export function overridesBeside(formats: StackFormat[], file: string): string[] {
  const format = formats.find((candidate) => candidate.reads(file));
  const directory = dirname(file);
  if (!format?.hasOverrideFiles || !existsSync(file)) return [];
  const found = format.discover(directory, readdirSync(directory).toSorted());
  return found.find((one) => one.file === file)?.overrides ?? [];
}
