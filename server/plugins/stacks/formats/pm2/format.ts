import { basename, join, parse } from "node:path";
import { z } from "zod";
import { looseTextOf } from "../../../../store/text-file";
import {
  limitServices,
  plainService,
  type Reading,
  type ServiceDefinition,
  type StackFormat,
} from "../../definition";
import { yamlKind } from "../yaml-kind";
import { variablesOf } from "./environment";
import { type Pm2File, readPm2File } from "./read-file";
import { type App, parseApp, variables } from "./schema";
import { HIDDEN } from "./shown-text";
import { toServices } from "./to-services";

const OWN_NAME = /^(ecosystem|pm2)([.-].*)?\.([cm]?js|json5?|ya?ml)$/i;
/** Other programs use these too. */
const SHARED_NAME = /^(process(es)?|apps?)\.(json|ya?ml)$/i;
const USUAL_NAME = /^ecosystem\.config\.[cm]?js$/i;

const anyMap = z.record(z.string(), z.unknown());
const deployments = z.record(z.string(), z.object({ env: variables.optional() }).catch({})).catch({});

export const pm2Format: StackFormat = {
  id: "pm2",
  reads: (file) =>
    /\.ya?ml$/i.test(file)
      ? yamlKind(file) === "pm2"
      : /\.(config\.[cm]?js|json5?)$/i.test(file) || OWN_NAME.test(basename(file)),

  discover(directory, names) {
    const isOurs = (name: string): boolean =>
      OWN_NAME.test(name) ||
      (SHARED_NAME.test(name) && /\bscript["']?\s*:/.test(looseTextOf(join(directory, name))));
    return names
      .filter((name) => isOurs(name) && pm2Format.reads(join(directory, name)))
      .toSorted((one, other) => Number(USUAL_NAME.test(other)) - Number(USUAL_NAME.test(one)))
      .map((name) => ({ file: join(directory, name), overrides: [] }));
  },

  load(reading) {
    if (reading.overrides.length > 0)
      throw reading.error(
        reading,
        "a pm2 file takes no overrides. Bring each file up as a stack of its own.",
      );
    const file = readPm2File(reading);
    const top = anyMap.safeParse(file.data).data ?? {};
    const { envName } = reading;
    const deployed = new Map(Object.entries(deployments.parse(top.deploy)));
    const envNames = new Set([...deployed].filter(([, { env }]) => env).map(([name]) => name));
    const takeName = uniqueNames();

    const services: ServiceDefinition[] = [];
    const entries = entriesOf(file, top, reading);
    limitServices(reading, entries.length);
    for (const { content, path } of entries) {
      const { app, environments, badValues, ignoredKeys } = parseApp(anyMap.safeParse(content).data ?? {});
      for (const name of environments.keys()) envNames.add(name);
      const ending = app.append_env_to_name && envName ? `-${envName}` : "";
      const wanted = nameOf(app, (text) => file.shown(text)) + ending;
      const name = takeName(wanted);
      const warn = (key: string, message: string): void =>
        reading.warn(file.placeOf([...path, key]), message);
      if (name !== wanted) warn("name", `two apps are named ${wanted}, so this one is ${name}.`);
      if (ignoredKeys[0] !== undefined)
        warn(
          ignoredKeys[0],
          `${name} has settings that are not supported, and are ignored: ${ignoredKeys.join(", ")}.`,
        );
      const [bad] = badValues;
      const named = {
        app,
        name,
        filledName: nameOf(app, String) + ending,
        variables: variablesOf(app, deployed.get(envName ?? "")?.env, environments.get(envName ?? "")),
        problem: bad && `Its ${bad[0]} has a bad value: ${bad[1]}.`,
        warn: (key: string, message: string) => warn(key || (bad?.[0] ?? ""), message),
      };
      for (const service of toServices(named, file, reading))
        services.push(service.group ? { ...service, name: takeName(service.name) } : service);
      limitServices(reading, services.length);
    }

    if (envName && !envNames.has(envName)) {
      const known = envNames.size > 0 ? ` The file has ${[...envNames].join(", ")}.` : "";
      reading.warn(reading, `no app has env_${envName}, so only env is used.${known}`);
    }
    return { services: [...services, ...fileServers(top, file, reading, takeName)], envNames: [...envNames] };
  },
};

function nameOf({ name = "", script = "" }: App, show: (text: string) => string): string {
  const candidates = [show(name), parse(show(script)).name.slice(0, 100)];
  return candidates.find((one) => one && !one.includes(HIDDEN)) ?? "app";
}

/** pm2 takes a list of apps or a single one, under `apps` or `pm2` or as the whole file. */
function entriesOf(
  file: Pm2File,
  top: Record<string, unknown>,
  reading: Reading,
): { content: unknown; path: PropertyKey[] }[] {
  const key = ["apps", "pm2"].find((one) => top[one]);
  const [apps, path] = key ? [top[key], [key]] : [file.data, []];
  // `isProduction && {…}` leaves a false in the list.
  if (Array.isArray(apps))
    return apps.flatMap((content: unknown, index) => (content ? [{ content, path: [...path, index] }] : []));
  if (key || parseApp(top).app.script) return [{ content: apps, path }];
  if (top.static) return [];
  throw reading.error(reading, 'it has no "apps", so it is not a pm2 file.');
}

function fileServers(
  top: Record<string, unknown>,
  file: Pm2File,
  reading: Reading,
  takeName: (name: string) => string,
): ServiceDefinition[] {
  const problem =
    'It uses the file server that is built into pm2. Add an app with a script such as "npx serve".';
  const servers = Array.isArray(top.static) ? top.static : [];
  limitServices(reading, servers.length);
  return servers.map((_server, index) => {
    const name = takeName("static");
    reading.warn(file.placeOf(["static", index]), `${name} is disabled. ${problem}`);
    return { ...plainService(name, "", parse(reading.file).dir), disabled: true, problem };
  });
}

/** pm2 lets two apps have one name. */
function uniqueNames(): (wanted: string) => string {
  const uses = new Map<string, number>();
  const take = (wanted: string): string => {
    const count = (uses.get(wanted) ?? 0) + 1;
    uses.set(wanted, count);
    return count === 1 ? wanted : take(`${wanted}-${count}`);
  };
  return take;
}
