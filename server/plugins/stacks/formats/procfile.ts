import { basename, dirname, join, resolve } from "node:path";
import type { DotenvOptions } from "../../../../shared/dotenv";
import {
  type Dependency,
  limitServices,
  paidFor,
  plainService,
  type Reading,
  type ServiceDefinition,
  type StackFormat,
} from "../definition";
import { portsFrom } from "../ports/pool";
import { assignSlots } from "../slots";
import { dotenvAt, dotenvIn, warnOfOverrides } from "./dotenv-file";
import { defaultProcfileIn, type ForemanOptions, foremanOptionsIn } from "./foreman-options";
import { oddCharacterIn } from "./odd-characters";

const ENTRY = /^([\w-]+)\s*:\s*(.*)$/s;
// Both as in foreman.
const DEFAULT_PORT = 5000;
const PORT_STEP = 100;
const MAX_ENV_FILES = 20;

const isProcfile = (name: string): boolean => /(^|\.)procfile([.-]|$)/i.test(name);
const isRelease = ({ name, group = name }: ServiceDefinition): boolean => group.toLowerCase() === "release";

export const procfileFormat: StackFormat = {
  id: "procfile",
  reads: (file) => isProcfile(basename(file)),

  discover(directory, names) {
    const files = names.filter(isProcfile).map((name) => join(directory, name));
    const first = files.length > 1 ? defaultProcfileIn(directory) : undefined;
    return files
      .toSorted((one, other) => Number(other === first) - Number(one === first))
      .map((file) => ({ file, overrides: [] }));
  },

  load(reading) {
    const folder = dirname(reading.file);
    const options = foremanOptionsIn(folder, reading);
    const directory = resolve(folder, options.root ?? "");
    const unmoved = variablesOf(options, directory, reading);
    const givenPort = unmoved.PORT || reading.variables.PORT;
    const port = String(options.port ?? (givenPort || DEFAULT_PORT));
    if (!/^\d{1,5}$/.test(port))
      throw reading.error(reading, "PORT, in .env or the environment, is not a number.");

    const commands = new Map(
      [reading.file, ...reading.overrides].flatMap((file) => [...entriesOf(file, reading)]),
    );
    warnOfUnused(options, commands, reading);
    const { formation = new Map([["all", 1]]) } = options;
    const countOf = (name: string): number => formation.get(name) ?? formation.get("all") ?? 0;
    limitServices(
      reading,
      [...commands.keys()].reduce((sum, name) => sum + (countOf(name) || 1), 0),
    );

    const slots = assignSlots([...commands.keys()], reading.slots ?? {});
    const moves = new Map<string, string>();
    const processes = Array.from(commands, ([name, command]) => {
      const [count, usual] = [countOf(name), Number(port) + (slots[name] ?? 0) * PORT_STEP];
      const firstPort = reading.portFor(name, usual, count || 1);
      if (firstPort !== usual)
        for (const from of portsFrom(usual, count || 1))
          moves.set(String(from), String(from - usual + firstPort));
      return { name, command, count, firstPort };
    });
    // In an env file, $PORT is one number for all processes, and so means the process that usually has it.
    const to = givenPort && moves.get(givenPort);
    const dotenv = to
      ? variablesOf(options, directory, reading, { name: "PORT", from: givenPort, to })
      : unmoved;
    warnOfOldPorts({ ...reading.environment, ...dotenv }, moves, reading);

    const services = processes.flatMap(({ name, command, count, firstPort }) => {
      return Array.from({ length: count || 1 }, (_, index): ServiceDefinition => {
        const own = { PORT: String(firstPort + index), PS: `${name}.${index + 1}` };
        return paidFor(reading, {
          ...plainService(count > 1 ? own.PS : name, command, directory),
          group: count > 1 ? name : undefined,
          environment: [{ values: { ...dotenv, ...own } }],
          disabled: count === 0,
          shutdown: { timeoutSeconds: options.timeout },
        });
      });
    });
    return { services: afterRelease(services, reading), slots };
  },
};

/** As on Heroku, where it migrates the database before the new code runs. */
function afterRelease(services: ServiceDefinition[], reading: Reading): ServiceDefinition[] {
  const dependsOn = services
    .filter((service) => isRelease(service) && !service.disabled)
    .map(({ name }): Dependency => ({ name, condition: "process_completed_successfully" }));
  return services.map((one) => (isRelease(one) ? one : { ...one, dependsOn: paidFor(reading, dependsOn) }));
}

/** foreman fills nothing in, so its users' secrets have bare dollar signs, which are kept. */
function variablesOf(
  options: ForemanOptions,
  root: string,
  reading: Reading,
  redirect?: DotenvOptions["redirect"],
): Record<string, string> {
  if (options.env === undefined) {
    warnOfOverrides(join(root, ".env"), reading);
    return dotenvIn(root, reading, "kept", { redirect });
  }
  const [names, place] = [options.env.split(","), options.placeOf("env")];
  if (names.length > MAX_ENV_FILES) throw reading.error(place, `env names more than ${MAX_ENV_FILES} files.`);
  const variables: Record<string, string> = {};
  for (const name of names) {
    const file = resolve(dirname(reading.file), name.trim());
    if (reading.readIfPresent(file) === undefined) throw reading.error(place, `${file} does not exist.`);
    warnOfOverrides(file, reading);
    const environment = { ...reading.variables, ...variables };
    Object.assign(variables, dotenvAt(file, reading, "kept", { environment, redirect }));
  }
  return variables;
}

/** A number that is written out may be a port or anything else, so it is left as it is. */
function warnOfOldPorts(
  variables: Record<string, string>,
  moves: Map<string, string>,
  reading: Reading,
): void {
  if (moves.size === 0) return;
  const hasOldPort = (value: string): boolean => value.split(/\W/).some((word) => moves.has(word));
  const names = Object.entries(variables).flatMap(([name, value]) =>
    name !== "PORT" && hasOldPort(value) ? name : [],
  );
  if (names.length === 0) return;
  reading.warn(
    reading,
    `the number of a port that has moved is still in ${names.join(", ")}, which may lead to another copy of the app. ` +
      "In an env file, ${PORT} and named ports follow a move.",
  );
}

function warnOfUnused(options: ForemanOptions, commands: Map<string, string>, reading: Reading): void {
  const { formation, procfile, root } = options;
  for (const name of formation?.keys() ?? []) {
    if (name !== "all" && !commands.has(name))
      reading.warn(options.placeOf("formation"), `${basename(reading.file)} has no process named ${name}.`);
  }
  const folder = dirname(reading.file);
  const meant = resolve(folder, procfile ?? join(root ?? "", "Procfile"));
  if (dirname(meant) !== folder || !isProcfile(basename(meant))) {
    const place = options.placeOf(procfile ? "procfile" : "root");
    reading.warn(place, `foreman would run ${meant} here, but this stack is ${basename(reading.file)}.`);
  }
}

function entriesOf(file: string, reading: Reading): Map<string, string> {
  const entries = new Map<string, string>();
  for (const [index, rawLine] of reading.read(file).split("\n").entries()) {
    const line = rawLine.trim();
    if (line === "" || line.startsWith("#")) continue;
    const place = { file, line: index + 1 };
    const [, name, command] = ENTRY.exec(line) ?? [];
    const odd = oddCharacterIn(rawLine);
    if (!name) {
      const fix = odd
        ? `It has ${odd}`
        : "A name has only letters, digits, _ and -, and a comment starts with #.";
      throw reading.error(place, `this is not "name: command". ${fix}`);
    }
    if (!command) throw reading.error(place, `${name} has no command. Write it on the same line.`);
    if (entries.has(name)) throw reading.error(place, `${name} is defined twice.`);
    if (odd) reading.warn(place, `the line of ${name} has ${odd}`);
    entries.set(name, command);
  }
  return entries;
}
